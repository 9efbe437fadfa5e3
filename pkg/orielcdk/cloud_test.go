package orielcdk

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/oriel/oriel/pkg/internal/devstack/fakeoidc"
	"github.com/oriel/oriel/pkg/internal/devstack/fakes3"
)

// fakeCloud runs a template on loopback. It is independent of Oriel: routes, code, environment variables,
// grants and events all come from the template and its assets.
type fakeCloud struct {
	*template
	url, originURL string
	functions      emulators
	s3             *fakes3.Server
	// pool is a fake Cognito user pool.
	pool *fakeoidc.Issuer
	// events tracks the S3 notifications in progress.
	events sync.WaitGroup

	mutex sync.Mutex
	// calls records the functions' AWS calls, and errs the errors that AWS would return.
	calls map[string]bool
	errs  []error
}

// deployTemplate simulates CloudFormation, and returns any error that would fail the deployment.
func deployTemplate(t *testing.T, template *template) (*fakeCloud, error) {
	c := &fakeCloud{template: template, calls: map[string]bool{}, pool: fakeoidc.Start(fakeoidc.Options{MinimalDiscovery: true})}
	distribution := httptest.NewUnstartedServer(nil)
	origin := httptest.NewUnstartedServer(nil)
	c.attributes[c.findByPath("Distribution").id+".DomainName"] = distribution.Listener.Addr().String()
	for _, pool := range c.findByType("Cognito::UserPool") {
		c.attributes[pool.id+".ProviderURL"] = c.pool.URL
	}
	var buckets []string
	for _, bucket := range c.findByType("S3::Bucket") {
		buckets = append(buckets, bucket.ref())
	}
	c.s3 = must(fakes3.Start(buckets...))
	c.s3.SetFault(c.serveAWS)
	c.s3.Observe(c.sendNotifications)
	c.functions = newEmulators(template, c.listVariables)

	origin.Config.Handler = http.StripPrefix("/"+c.stage(), c.requireKey(c.functions.newRESTAPI(template)))
	hostname := c.findByPath("API").ref() + ".execute-api." + globalRegion + ".amazonaws.com"
	distribution.Config.Handler = newCloudFront(template, map[string]http.Handler{hostname: origin.Config.Handler})
	distribution.Start()
	origin.Start()
	c.url = strings.Replace(c.output("ConnectorURL"), "https:", "http:", 1)
	c.originURL = strings.Replace(c.output("OriginURL"), "https://"+hostname, origin.URL, 1)
	t.Cleanup(func() {
		distribution.Close()
		origin.Close()
		c.events.Wait()
		c.functions.stop()
		c.s3.Close()
		c.pool.Close()
	})
	return c, c.runCustomResources(t.Context())
}

func (c *fakeCloud) runCustomResources(ctx context.Context) error {
	var errs []error
	for _, upload := range c.findByType("Custom::CDKBucketDeployment") {
		errs = append(errs, c.s3.Upload(upload.getString("DestinationBucketName"), c.assetDir(toStrings(upload.get("SourceObjectKeys"))[0])))
	}
	for _, trigger := range c.findByType("Custom::Trigger") {
		errs = append(errs, c.invokeFunction(ctx, c.findByReference(c.findByReference(trigger.getString("HandlerArn")).getString("FunctionName")), "{}"))
	}
	// After deployment, the functions in the VPC have no route to the user pool.
	c.pool.Unavailable.Store(len(c.findByType("EC2::VPC")) > 0)
	return errors.Join(errs...)
}

func (c *fakeCloud) runSchedules(ctx context.Context) error {
	c.pool.Unavailable.Store(false) // the keys function is outside the VPC
	var errs []error
	for _, rule := range c.findByType("Events::Rule") {
		for _, target := range toList(rule.get("Targets")) {
			function := c.findByReference(toString(getPath(target, "Arn")))
			if !function.allowsInvocation("events", c.attribute(rule.id, "Arn")) {
				return fmt.Errorf("%s may not invoke %s", rule.id, function.id)
			}
			errs = append(errs, c.invokeFunction(ctx, function, `{"version":"0","detail-type":"Scheduled Event","source":"aws.events","resources":[],"detail":{}}`))
		}
	}
	return errors.Join(errs...)
}

func (c *fakeCloud) invokeFunction(ctx context.Context, function *resource, event string) error {
	_, err := c.functions[function].Invoke(ctx, []byte(event))
	return err
}

// sendNotifications delivers an event to each queue whose bucket notification rule matches request.
func (c *fakeCloud) sendNotifications(request fakes3.Request) {
	for _, notifications := range c.findByType("Custom::S3BucketNotifications") {
		for _, rule := range toList(notifications.get("NotificationConfiguration.QueueConfigurations")) {
			if request.Method == http.MethodPut && request.Status == http.StatusOK && request.Bucket == notifications.getString("BucketName") &&
				matchesAnyWildcard(getPath(rule, "Events"), "s3:ObjectCreated:Put") && strings.HasPrefix(request.Key, toString(getPath(rule, "Filter.Key.FilterRules.Value"))) {
				c.enqueue(toString(getPath(rule, "QueueArn")), request)
			}
		}
	}
}

// enqueue invokes the functions that consume a queue, if S3 may send to it and their roles may read it.
func (c *fakeCloud) enqueue(queueARN string, request fakes3.Request) {
	canSend := slices.ContainsFunc(c.findByType("SQS::QueuePolicy"), func(policy *resource) bool {
		return slices.ContainsFunc(toList(policy.get("PolicyDocument.Statement")), func(statement any) bool {
			return getPath(statement, "Principal.Service") == "s3.amazonaws.com" && getPath(statement, "Resource") == queueARN &&
				matchesAnyWildcard(getPath(statement, "Action"), "sqs:SendMessage") && getPath(statement, "Condition.ArnLike.aws:SourceArn") == "arn:aws:s3:::"+request.Bucket
		})
	})
	notification := fmt.Sprintf(`{"Records":[{"eventSource":"aws:s3","s3":{"bucket":{"name":%q},"object":{"key":%q}}}]}`, request.Bucket, request.Key)
	event := fmt.Sprintf(`{"Records":[{"eventSource":"aws:sqs","body":%q}]}`, notification)
	for _, mapping := range c.findByType("Lambda::EventSourceMapping") {
		function := c.findByReference(mapping.getString("FunctionName"))
		if canSend && mapping.getString("EventSourceArn") == queueARN && function.allows("sqs:ReceiveMessage", queueARN) &&
			function.allows("sqs:DeleteMessage", queueARN) && function.allows("sqs:GetQueueAttributes", queueARN) {
			c.events.Go(func() { c.recordError(c.invokeFunction(context.Background(), function, event)) })
		}
	}
}

func (c *fakeCloud) recordError(err error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.errs = append(c.errs, err)
}

// checkCalls returns an error for each call that AWS would have rejected.
func (c *fakeCloud) checkCalls(context.Context) error {
	c.events.Wait()
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return errors.Join(c.errs...)
}
