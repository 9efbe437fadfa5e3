package orielcdk

import (
	"cmp"

	"github.com/aws/aws-cdk-go/awscdk/v2/awslambda"
	"github.com/aws/aws-cdk-go/awscdk/v2/awss3"
	"github.com/aws/aws-cdk-go/awscdk/v2/awss3notifications"
	"github.com/aws/aws-cdk-go/awscdk/v2/awssqs"
	"github.com/aws/jsii-runtime-go"

	"github.com/oriel/oriel/pkg/internal/contract/env"
	"github.com/oriel/oriel/pkg/internal/contract/layout"
	"github.com/oriel/oriel/pkg/internal/contract/route"
	"github.com/oriel/oriel/pkg/internal/server/jobs"
)

// addWorker adds the function that runs jobs. Its events wait in a queue, whose maximum concurrency bounds the
// workers. Reserved concurrency would not deploy in an account whose quota is 10.
func (s *Stack) addWorker() {
	worker := s.newFunction(env.RoleWorker, s.artifacts.FunctionDir(route.Tools), route.WorkerTimeout, route.Tools)
	worker.AddEnvironment(jsii.String(env.Role), jsii.String(env.RoleWorker), nil)
	s.ToolFunctions = append(s.ToolFunctions, worker)

	queue := awssqs.NewQueue(s.CDK, jsii.String("JobQueue"), &awssqs.QueueProps{
		EnforceSSL: jsii.Bool(true),
		Encryption: awssqs.QueueEncryption_SQS_MANAGED,
		// Lambda requires at least the function's timeout. Polling a queued job sends a new event much sooner.
		VisibilityTimeout: toDuration(route.WorkerTimeout),
		RetentionPeriod:   toDuration(jobs.QueueTimeout),
	})
	worker.AddToRolePolicy(newAllowStatement(queue.QueueArn(), "sqs:ReceiveMessage", "sqs:DeleteMessage", "sqs:GetQueueAttributes"))
	worker.AddEventSourceMapping(jsii.String("Jobs"), &awslambda.EventSourceMappingOptions{
		EventSourceArn: queue.QueueArn(),
		BatchSize:      jsii.Number(1),
		MaxConcurrency: jsii.Number(cmp.Or(s.props.MaxJobs, jobs.DefaultConcurrency)),
	})
	s.costs.add("job queue", priceQueuePolling)

	s.JobsBucket.AddObjectCreatedNotification(awss3notifications.NewSqsDestination(queue),
		&awss3.NotificationKeyFilter{Prefix: jsii.String(layout.StartPrefix)})
	// A job accepted before the bucket notification exists would not start until it is polled.
	s.function(route.Tools).Node().AddDependency(s.JobsBucket.Node().FindChild(jsii.String("Notifications")))
}
