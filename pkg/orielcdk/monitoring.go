package orielcdk

import (
	"maps"
	"slices"

	cw "github.com/aws/aws-cdk-go/awscdk/v2/awscloudwatch"
	"github.com/aws/aws-cdk-go/awscdk/v2/awscloudwatchactions"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsiam"
	"github.com/aws/aws-cdk-go/awscdk/v2/awssns"
	"github.com/aws/aws-cdk-go/awscdk/v2/awssnssubscriptions"
	"github.com/aws/jsii-runtime-go"

	"github.com/oriel/oriel/pkg/internal/contract/logrecord"
)

// metricNamespace is the CloudWatch namespace of the metrics that the functions embed in their logs.
func (s *Stack) metricNamespace() string { return "Oriel/" + *s.CDK.StackName() }

func (s *Stack) addMonitoring() {
	var errorMetrics, throttleMetrics []cw.IMetric
	functions := maps.Clone(s.Functions)
	for group, function := range s.proxies {
		functions[string(group)+"Proxy"] = function
	}
	for _, name := range slices.Sorted(maps.Keys(functions)) {
		options := &cw.MetricOptions{Label: &name}
		errorMetrics = append(errorMetrics, functions[name].MetricErrors(options))
		throttleMetrics = append(throttleMetrics, functions[name].MetricThrottles(options))
		s.addAlarm(capitalize(name)+"Failing", "The "+name+" function failed or timed out: see its logs", functions[name].MetricErrors(nil), 1)
	}
	s.addAlarm("GatewayFailing", "The API is returning 5xx responses: check for throttled or failing functions", s.API.MetricServerError(nil), 5)
	s.addOutcomeAlarms()
	if s.props.AlarmEmail != "" {
		s.addAlarmSubscription()
	}

	s.Dashboard = cw.NewDashboard(s.CDK, jsii.String("Dashboard"), nil)
	s.costs.add("dashboard", priceDashboard)
	for _, dimension := range []string{"Method", "Tool"} {
		s.Dashboard.AddWidgets(
			newGraph("Calls by "+dimension, s.newMetricSearch(dimension, "Calls", "Sum")),
			newGraph("Errors by "+dimension, s.newMetricSearch(dimension, "Errors", "Sum")),
			newGraph("Milliseconds (p95) by "+dimension, s.newMetricSearch(dimension, "Milliseconds", "p95")),
		)
	}
	s.addOutcomeWidgets()
	blockedRequests := cw.NewMetric(&cw.MetricProps{
		Namespace:     jsii.String("AWS/WAFV2"),
		MetricName:    jsii.String("BlockedRequests"),
		DimensionsMap: &map[string]*string{"WebACL": s.Global.StackName(), "Rule": jsii.String("ALL")},
		Region:        jsii.String(globalRegion),
		Statistic:     jsii.String("Sum"),
	})
	s.Dashboard.AddWidgets(
		newGraph("Requests", s.API.MetricCount(nil), s.newTotalMetric("Fallback"), blockedRequests, s.API.MetricServerError(nil)),
		newGraph("Function failures", errorMetrics...),
		newGraph("Function throttles", throttleMetrics...),
	)
}

// addOutcomeAlarms adds the alarms for calls that fail while their function keeps running, which Lambda does not count.
func (s *Stack) addOutcomeAlarms() {
	add := func(metric, summary string) {
		s.addAlarm(metric, summary+`: see the dashboard's "Server errors" for the cause`, s.newTotalMetric(metric), 1)
	}
	add(logrecord.InternalErrorsMetric, "A call failed with an internal error")
	add(logrecord.PanicsMetric, "A handler panicked")
	add(logrecord.TimeoutsMetric, "A handler timed out")
	if s.app.NeedsWorker() {
		add(logrecord.FailedJobsMetric, "A job failed")
	}
}

func (s *Stack) addOutcomeWidgets() {
	metrics := []string{
		logrecord.InternalErrorsMetric, logrecord.PanicsMetric, logrecord.TimeoutsMetric, logrecord.HandlerErrorsMetric, logrecord.InvalidArgumentsMetric,
	}
	if s.app.NeedsWorker() {
		metrics = append(metrics, logrecord.FailedJobsMetric)
	}
	var graphs []cw.IWidget
	for _, metric := range metrics {
		// A failure has the Method dimension only if it has no Tool.
		graphs = append(graphs, newGraph(metric+" by Tool", s.newMetricSearch("Tool", metric, "Sum"), s.newMetricSearch("Method", metric, "Sum")))
	}
	s.Dashboard.AddWidgets(graphs...)
	s.Dashboard.AddWidgets(s.newLogTable("Server errors", 24,
		"filter ispresent(fault)", "fields @timestamp, Method, Tool, outcome, fault, requestId, jobId, traceId", "sort @timestamp desc", "limit 50"))
	if s.app.ReportsViewErrors {
		s.Dashboard.AddWidgets(
			newGraph("ViewErrors by View and Host", s.newMetricSearch("View,Host", logrecord.ViewErrorsMetric, "Sum")),
			s.newLogTable("View errors", 16, "filter ViewErrors = 1",
				"stats count(*) as reportCount by View, Host, viewError.hash, viewError.kind, viewError.name, viewError.origin, viewError.line, viewError.column",
				"sort reportCount desc", "limit 50"),
		)
	}
}

// newLogTable returns a Logs Insights query of the app's functions. The dashboard is 24 units wide.
func (s *Stack) newLogTable(title string, width int, queryLines ...string) cw.IWidget {
	var logGroupNames []*string
	for _, function := range s.appFunctions() {
		logGroupNames = append(logGroupNames, function.LogGroup().LogGroupName())
	}
	return cw.NewLogQueryWidget(&cw.LogQueryWidgetProps{
		Title: &title, LogGroupNames: &logGroupNames, QueryLines: jsii.Strings(queryLines...), Width: jsii.Number(width),
	})
}

// newTotalMetric returns the sum of a metric without dimensions.
func (s *Stack) newTotalMetric(name string) cw.IMetric {
	return cw.NewMetric(&cw.MetricProps{Namespace: jsii.String(s.metricNamespace()), MetricName: &name, Statistic: jsii.String("Sum")})
}

// newMetricSearch returns one time series of metric for each value of dimension.
func (s *Stack) newMetricSearch(dimension, metric, statistic string) cw.IMetric {
	return cw.NewSearchExpression(&cw.SearchExpressionProps{
		Expression: jsii.Sprintf(`SEARCH('{"%s",%s} MetricName="%s"', '%s', 300)`, s.metricNamespace(), dimension, metric, statistic),
		Label:      jsii.String(""),
	})
}

func newGraph(title string, metrics ...cw.IMetric) cw.IWidget {
	return cw.NewGraphWidget(&cw.GraphWidgetProps{Title: &title, Left: &metrics, Width: jsii.Number(8)})
}

// addAlarm adds an alarm that triggers when metric reaches threshold within five minutes.
func (s *Stack) addAlarm(id, description string, metric cw.IMetric, threshold int) {
	s.Alarms = append(s.Alarms, cw.NewAlarm(s.CDK, &id, &cw.AlarmProps{
		AlarmDescription:  &description,
		Metric:            metric,
		Threshold:         jsii.Number(threshold),
		EvaluationPeriods: jsii.Number(1),
		TreatMissingData:  cw.TreatMissingData_NOT_BREACHING,
	}))
	s.costs.add("alarms", priceAlarm)
}

func (s *Stack) addAlarmSubscription() {
	topic := awssns.NewTopic(s.CDK, jsii.String("Alarms"), &awssns.TopicProps{EnforceSSL: jsii.Bool(true)})
	topic.AddSubscription(awssnssubscriptions.NewEmailSubscription(&s.props.AlarmEmail, nil))
	// EnforceSSL replaces the default topic policy, which allowed CloudWatch to publish.
	publishStatement := newAllowStatement(topic.TopicArn(), "sns:Publish")
	publishStatement.AddPrincipals(awsiam.NewServicePrincipal(jsii.String("cloudwatch.amazonaws.com"), nil))
	publishStatement.AddSourceAccountCondition(s.CDK.Account())
	topic.AddToResourcePolicy(publishStatement)
	for _, alarm := range s.Alarms {
		alarm.AddAlarmAction(awscloudwatchactions.NewSnsAction(topic))
	}
}
