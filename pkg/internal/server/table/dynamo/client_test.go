package dynamo

import (
	"context"
	"encoding/json/jsontext"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/oriel/oriel/pkg/internal/contract/layout"
	"github.com/oriel/oriel/pkg/internal/server/redact"
	"github.com/oriel/oriel/pkg/internal/server/table"
	"github.com/oriel/oriel/pkg/internal/testutil"
)

var testConfig = aws.Config{Region: "eu-west-1", Credentials: aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) {
	return aws.Credentials{AccessKeyID: "testing", SecretAccessKey: "testing", SessionToken: "session"}, nil
})}

// fakeTransport records each request, and returns one response without using the network.
type fakeTransport struct {
	status         int
	body, checksum string
	requests       []map[string]string
}

func (f *fakeTransport) Do(request *http.Request) (*http.Response, error) {
	body, err := io.ReadAll(request.Body)
	canonicalBody := jsontext.Value(body)
	err = errors.Join(err, canonicalBody.Canonicalize())
	credential, _, _ := strings.Cut(request.Header.Get("Authorization"), ",")
	recorded := map[string]string{"request": request.Method + " " + request.URL.String(), "body": string(canonicalBody), "credential": credential}
	for _, name := range []string{"Content-Type", "Accept-Encoding", "X-Amz-Target", "X-Amz-Date", "X-Amz-Security-Token"} {
		recorded[name] = request.Header.Get(name)
	}
	f.requests = append(f.requests, recorded)
	response := &http.Response{StatusCode: f.status, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(f.body))}
	if f.checksum != "" {
		response.Header.Set("X-Amz-Crc32", f.checksum)
	}
	return response, err
}

func (f *fakeTransport) newTable() Table {
	store := New("data", testConfig, "")
	store.getClient().http = f
	return store
}

func TestRequestEqualsTheSDKs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		transport := &fakeTransport{status: http.StatusOK, body: "{}", checksum: "2745614147"}
		_, err := transport.newTable().Get(t.Context(), "user/1", "notes/å")
		testutil.Equal(t, errors.Is(err, table.ErrNotFound), true)
		sdk := dynamodb.New(dynamodb.Options{Region: testConfig.Region, Credentials: testConfig.Credentials, HTTPClient: transport})
		_, err = sdk.GetItem(t.Context(), &dynamodb.GetItemInput{TableName: new("data"), ConsistentRead: new(true), Key: map[string]types.AttributeValue{
			"pk": &types.AttributeValueMemberS{Value: "user/1"}, "sk": &types.AttributeValueMemberS{Value: "notes/å"},
		}})
		testutil.NoError(t, err)
		testutil.Equal(t, transport.requests[0], transport.requests[1])
	})
}

func TestItemHasTheAttributesThatTheStackDeclares(t *testing.T) {
	transport := &fakeTransport{status: http.StatusOK, body: "{}"}
	item := table.Item{Key: "notes/a", Value: []byte("1"), Revision: "first", ExpiresAt: time.Unix(100, 0)}
	testutil.NoError(t, transport.newTable().Put(t.Context(), "user/1", item, table.Condition{}))
	testutil.Contains(t, transport.requests[0]["body"],
		layout.TablePartitionKey+`":{"S":"user/1"}`, layout.TableSortKey+`":{"S":"notes/a"}`, layout.TableTTLAttribute+`":{"N":"101"}`)
}

func TestFailedWriteIsClassified(t *testing.T) {
	const outcomeUnknown = "writing to DynamoDB: the write may or may not have been applied: "
	for _, testCase := range []struct {
		transport    fakeTransport
		attemptCount int
		message      string
	}{
		{fakeTransport{status: 400, body: `{"__type":"com.amazonaws.dynamodb.v20120810#ConditionalCheckFailedException"}`}, 1, table.ErrConflict.Error()},
		{fakeTransport{status: 400, body: `{"__type":"com.amazon.coral.service#AccessDeniedException","Message":"arn:aws:iam"}`}, 1, "writing to DynamoDB: internal error"},
		{fakeTransport{status: 400, body: `{"__type":"com.amazon.coral.availability#ThrottlingException"}`}, maxAttempts, "writing to DynamoDB: internal error"},
		{fakeTransport{status: 503, body: "<html>"}, maxAttempts, outcomeUnknown + "internal error"},
		{fakeTransport{status: 200, body: "{}", checksum: "1"}, maxAttempts, outcomeUnknown + "the response does not match its checksum"},
	} {
		synctest.Test(t, func(t *testing.T) {
			err := testCase.transport.newTable().Delete(t.Context(), "user/1", "notes/a", "revision")
			message, _ := redact.ForCaller(err)
			testutil.Equal(t, message, testCase.message)
			testutil.Equal(t, len(testCase.transport.requests), testCase.attemptCount)
			testutil.Equal(t, strings.Contains(redact.ForLog(err), "arn:"), strings.Contains(testCase.transport.body, "arn:"))
		})
	}
}
