package orielcdk

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"

	waf "github.com/aws/aws-cdk-go/awscdk/v2/awswafv2"
	"github.com/aws/jsii-runtime-go"

	"github.com/oriel/oriel/pkg/internal/contract/edge"
)

const throttledBodyKey = "throttled"

// loadHostedClients reads the hosted clients' IP ranges from dir, and falls back to the built-in list.
func loadHostedClients(dir string) (edge.HostedClients, error) {
	path := filepath.Join(dir, edge.HostedFile)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return edge.DefaultHosted(), nil
	}
	if err != nil {
		return edge.HostedClients{}, err
	}
	hostedClients, err := edge.ParseHosted(data)
	if err != nil {
		return edge.HostedClients{}, fmt.Errorf("%s: %w", path, err)
	}
	return hostedClients, nil
}

// addWebACL applies the rate limits, then tags each request with its function group for the CloudFront
// function.
func (s *Stack) addWebACL(hostedClients edge.HostedClients) {
	var rules []any
	addRule := func(name string, statement *waf.CfnWebACL_StatementProperty, action *waf.CfnWebACL_RuleActionProperty) {
		rules = append(rules, &waf.CfnWebACL_RuleProperty{
			Name:             &name,
			Priority:         jsii.Number(len(rules)),
			Statement:        statement,
			Action:           action,
			VisibilityConfig: newVisibilityConfig(name),
		})
	}
	isHosted := s.newHostedStatement(hostedClients)
	for _, rule := range edge.RateLimits(s.props.RateLimits).Rules(s.app.Access) {
		addRule(string(rule.Subject), newRateStatement(rule, isHosted), &waf.CfnWebACL_RuleActionProperty{Block: newThrottleAction()})
	}
	for _, hint := range edge.Hints() {
		addRule("Hint"+capitalize(string(hint.Group)), newMethodStatement(hint.Pattern), &waf.CfnWebACL_RuleActionProperty{Allow: newHintAction(string(hint.Group))})
	}

	s.WebACL = waf.NewCfnWebACL(s.Global, jsii.String("WebACL"), &waf.CfnWebACLProps{
		Name:          s.Global.StackName(),
		Scope:         jsii.String("CLOUDFRONT"),
		Rules:         rules,
		DefaultAction: &waf.CfnWebACL_DefaultActionProperty{Allow: newHintAction(edge.NoHint)},
		CustomResponseBodies: map[string]any{throttledBodyKey: &waf.CfnWebACL_CustomResponseBodyProperty{
			ContentType: jsii.String("APPLICATION_JSON"),
			Content:     jsii.String(edge.ThrottledBody),
		}},
		VisibilityConfig: newVisibilityConfig(*s.Global.StackName()),
	})
	s.costs.add("WAF", priceWebACL+priceWAFRule*float64(len(rules)))
}

func (s *Stack) newHostedStatement(hostedClients edge.HostedClients) *waf.CfnWebACL_StatementProperty {
	for _, client := range hostedClients.Clients {
		if len(client.Ranges) == 0 {
			s.warnings = append(s.warnings, fmt.Sprintf("%s's addresses are not listed, so its users share the lower limit, RateLimits.PerIP. To fetch them:\n  go run github.com/oriel/oriel/pkg/orielcdk/hostedranges", client.Name))
		}
	}
	addresses := []*string{}
	for _, prefix := range hostedClients.Ranges() {
		addresses = append(addresses, jsii.String(prefix.String()))
	}
	ipSet := waf.NewCfnIPSet(s.Global, jsii.String("HostedClients"), &waf.CfnIPSetProps{
		Scope:            jsii.String("CLOUDFRONT"),
		IpAddressVersion: jsii.String("IPV4"),
		Addresses:        &addresses,
	})
	return &waf.CfnWebACL_StatementProperty{IpSetReferenceStatement: &waf.CfnWebACL_IPSetReferenceStatementProperty{Arn: ipSet.AttrArn()}}
}

func newRateStatement(rule edge.RateRule, isHosted *waf.CfnWebACL_StatementProperty) *waf.CfnWebACL_StatementProperty {
	rate := &waf.CfnWebACL_RateBasedStatementProperty{
		Limit:               jsii.Number(rule.Limit),
		EvaluationWindowSec: jsii.Number(edge.Window.Seconds()),
		AggregateKeyType:    jsii.String("IP"),
	}
	switch rule.Subject {
	case edge.ByIP:
		rate.ScopeDownStatement = &waf.CfnWebACL_StatementProperty{NotStatement: &waf.CfnWebACL_NotStatementProperty{Statement: isHosted}}
	case edge.ByHostedIP:
		rate.ScopeDownStatement = isHosted
	case edge.ByAll:
		// WAF requires a scope for a count of all requests. Every path matches this one.
		rate.AggregateKeyType = jsii.String("CONSTANT")
		rate.ScopeDownStatement = &waf.CfnWebACL_StatementProperty{RegexMatchStatement: &waf.CfnWebACL_RegexMatchStatementProperty{
			RegexString:         jsii.String("^/"),
			TextTransformations: newIdentityTransformation(),
			FieldToMatch:        &waf.CfnWebACL_FieldToMatchProperty{UriPath: map[string]any{}},
		}}
	case edge.ByToken:
		// WAF does not count a request without the header.
		rate.AggregateKeyType = jsii.String("CUSTOM_KEYS")
		rate.CustomKeys = []any{&waf.CfnWebACL_RateBasedStatementCustomKeyProperty{
			Header: &waf.CfnWebACL_RateLimitHeaderProperty{Name: jsii.String("authorization"), TextTransformations: newIdentityTransformation()},
		}}
	}
	return &waf.CfnWebACL_StatementProperty{RateBasedStatement: rate}
}

// newMethodStatement sets no InvalidFallbackBehavior, so WAF matches the parsed prefix of a truncated body.
func newMethodStatement(pattern string) *waf.CfnWebACL_StatementProperty {
	return &waf.CfnWebACL_StatementProperty{RegexMatchStatement: &waf.CfnWebACL_RegexMatchStatementProperty{
		RegexString:         &pattern,
		TextTransformations: newIdentityTransformation(),
		FieldToMatch: &waf.CfnWebACL_FieldToMatchProperty{JsonBody: &waf.CfnWebACL_JsonBodyProperty{
			MatchPattern:     &waf.CfnWebACL_JsonMatchPatternProperty{IncludedPaths: jsii.Strings("/method")},
			MatchScope:       jsii.String("VALUE"),
			OversizeHandling: jsii.String("CONTINUE"),
		}},
	}}
}

func newThrottleAction() *waf.CfnWebACL_BlockActionProperty {
	return &waf.CfnWebACL_BlockActionProperty{CustomResponse: &waf.CfnWebACL_CustomResponseProperty{
		ResponseCode:          jsii.Number(http.StatusTooManyRequests),
		CustomResponseBodyKey: jsii.String(throttledBodyKey),
		// Without the CORS header, a browser client would report a network error instead of status 429.
		ResponseHeaders: append(newHeaderList("Retry-After", formatRetryAfter()), newHeaderList("Access-Control-Allow-Origin", "*")...),
	}}
}

func newHintAction(value string) *waf.CfnWebACL_AllowActionProperty {
	return &waf.CfnWebACL_AllowActionProperty{
		CustomRequestHandling: &waf.CfnWebACL_CustomRequestHandlingProperty{InsertHeaders: newHeaderList(edge.HintName, value)},
	}
}

func newHeaderList(name, value string) []any {
	return []any{&waf.CfnWebACL_CustomHTTPHeaderProperty{Name: &name, Value: &value}}
}

func newIdentityTransformation() []any {
	return []any{&waf.CfnWebACL_TextTransformationProperty{Priority: jsii.Number(0), Type: jsii.String("NONE")}}
}

func newVisibilityConfig(metric string) *waf.CfnWebACL_VisibilityConfigProperty {
	return &waf.CfnWebACL_VisibilityConfigProperty{
		MetricName:               &metric,
		CloudWatchMetricsEnabled: jsii.Bool(true),
		// Sampled requests would expose bearer tokens in the console.
		SampledRequestsEnabled: jsii.Bool(false),
	}
}
