package main

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/json/v2"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/oriel/oriel/pkg/internal/contract/env"
	"github.com/oriel/oriel/pkg/internal/contract/layout"
	"github.com/oriel/oriel/pkg/oriel"
	"github.com/oriel/oriel/scripts/benchmarks/workload"
)

type attributes = map[string]types.AttributeValue

// schemaID stands for the version of the app's types that wrote an item.
const schemaID = "0123456789abcdef"

// directTable stores JSON values with the SDK's client, in a partition for each user.
type directTable struct {
	client *dynamodb.Client
	name   *string
}

func addDirectTools(app *oriel.App) {
	config := newConfig(os.Getenv("AWS_ACCESS_KEY_ID"), os.Getenv("AWS_SECRET_ACCESS_KEY"))
	config.BaseEndpoint = new(os.Getenv("AWS_ENDPOINT_URL_DYNAMODB"))
	table := directTable{dynamodb.NewFromConfig(config), new(os.Getenv(env.Table))}
	addDirectCollectionTools(app, table)
	addDirectHTTPTools(app, table)
	addDirectFileTools(app)
	if os.Getenv("AWS_ENDPOINT_URL_LAMBDA") != "" {
		addDirectProxyTool(app, config)
	} else {
		addDirectFetchTool(app)
	}
}

func newConfig(accessKey, secretKey string) aws.Config {
	return aws.Config{Region: "us-east-1", Credentials: aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) {
		return aws.Credentials{AccessKeyID: accessKey, SecretAccessKey: secretKey}, nil
	})}
}

func encodeText(text string) types.AttributeValue { return &types.AttributeValueMemberS{Value: text} }

func encodeNumber(number int64) types.AttributeValue {
	return &types.AttributeValueMemberN{Value: strconv.FormatInt(number, 10)}
}

func encodeKey(ctx context.Context, key string) attributes {
	return attributes{layout.TablePartitionKey: encodeText(oriel.RequestIn(ctx).User.ID()), layout.TableSortKey: encodeText(key)}
}

func decodeValue(item attributes, value any) error {
	text, isText := item["value"].(*types.AttributeValueMemberS)
	if !isText {
		return errors.New("the item has no value")
	}
	return json.Unmarshal([]byte(text.Value), value)
}

// put stores value and version. If condition is set, it compares a stored attribute with :operand.
func (t directTable) put(ctx context.Context, key string, value any, version int64, condition string, operand types.AttributeValue) error {
	encoded, err := json.Marshal(value)
	if err != nil {
		return err
	}
	input := &dynamodb.PutItemInput{TableName: t.name, Item: encodeKey(ctx, key)}
	input.Item["value"] = encodeText(string(encoded))
	input.Item["version"] = encodeNumber(version)
	input.Item["schemaId"] = encodeText(schemaID)
	if condition != "" {
		input.ConditionExpression = &condition
		input.ExpressionAttributeValues = attributes{":operand": operand}
	}
	_, err = t.client.PutItem(ctx, input)
	return err
}

func (t directTable) get(ctx context.Context, key string, value any) error {
	output, err := t.client.GetItem(ctx, &dynamodb.GetItemInput{TableName: t.name, Key: encodeKey(ctx, key), ConsistentRead: new(true)})
	if err != nil {
		return err
	}
	return decodeValue(output.Item, value)
}

func (t directTable) countNotes(ctx context.Context, limit int) (int, error) {
	output, err := t.client.Query(ctx, &dynamodb.QueryInput{
		TableName: t.name, ConsistentRead: new(true), Limit: new(int32(limit)), //nolint:gosec // at most 1,000
		KeyConditionExpression:    new(layout.TablePartitionKey + " = :user AND begins_with(" + layout.TableSortKey + ", :prefix)"),
		ExpressionAttributeValues: attributes{":user": encodeText(oriel.RequestIn(ctx).User.ID()), ":prefix": encodeText("list/")},
	})
	if err != nil {
		return 0, err
	}
	notes := make([]note, len(output.Items))
	for index, item := range output.Items {
		if err := decodeValue(item, &notes[index]); err != nil {
			return 0, err
		}
	}
	return len(notes), nil
}

// runOnce takes a lease and replaces it with a receipt, or else returns the stored one. An item's version is its expiry time.
func (t directTable) runOnce(ctx context.Context, key string, window time.Duration, size int) (receipt string, err error) {
	leaseExpiry := time.Now().Add(15 * time.Second).UnixMilli()
	err = t.put(ctx, key, "", leaseExpiry, "attribute_not_exists(version) OR version <= :operand", encodeNumber(time.Now().UnixMilli()))
	if _, isDuplicate := errors.AsType[*types.ConditionalCheckFailedException](err); isDuplicate {
		err = t.get(ctx, key, &receipt)
		return receipt, err
	} else if err != nil {
		return "", err
	}
	receipt = newReceipt(size)
	return receipt, t.put(ctx, key, receipt, time.Now().Add(window).UnixMilli(), "version = :operand", encodeNumber(leaseExpiry))
}

func addDirectCollectionTools(app *oriel.App, table directTable) {
	addSizeTool(app, oriel.Tool{Name: "put"}, func(ctx context.Context, size int) (int, error) {
		// Like Oriel's, this write does not erase the fields that another version of the app stored.
		return size, table.put(ctx, formatNoteKey(size), newNote(size), 0, "attribute_not_exists(schemaId) OR schemaId = :operand", encodeText(schemaID))
	})
	addSizeTool(app, oriel.Tool{Name: "get"}, func(ctx context.Context, size int) (int, error) {
		var value note
		err := table.get(ctx, formatNoteKey(size), &value)
		return len(value.Text), err
	})
	addSizeTool(app, oriel.Tool{Name: "update"}, func(ctx context.Context, size int) (int, error) {
		var value note
		if err := table.get(ctx, formatNoteKey(size), &value); err != nil {
			return 0, err
		}
		previousVersion := int64(value.Version)
		value.Version++
		return len(value.Text), table.put(ctx, formatNoteKey(size), value, previousVersion+1, "version = :operand", encodeNumber(previousVersion))
	})
	addSizeTool(app, oriel.Tool{Name: "fill_list"}, func(ctx context.Context, count int) (_ int, err error) {
		for index := 0; index < count && err == nil; index++ {
			err = table.put(ctx, formatListKey(index), newNote(100), 0, "", nil)
		}
		return count, err
	})
	addSizeTool(app, oriel.Tool{Name: "list"}, table.countNotes)
	for name, window := range deduplicationWindows {
		app.AddTool(oriel.Tool{Name: name, Description: "Returns a receipt"}, func(ctx context.Context, in sizeInput) (string, error) {
			return table.runOnce(ctx, fmt.Sprint(name, in.Size), window, in.Size)
		})
	}
}

func addDirectHTTPTools(app *oriel.App, table directTable) {
	_, origin, _ := strings.Cut(os.Getenv(env.StubServers), "=")
	block, _ := aes.NewCipher([]byte(rand.Text()[:16])) // the key's length is valid
	aead, _ := cipher.NewGCMWithRandomNonce(block)      // the cipher is AES
	addSizeTool(app, oriel.Tool{Name: "store_token"}, func(ctx context.Context, size int) (int, error) {
		return size, table.put(ctx, "token", aead.Seal(nil, nil, []byte(workload.APIToken), nil), 0, "", nil) //nolint:gosec // this AEAD generates its own nonce
	})
	addSizeTool(app, oriel.Tool{Name: "fetch_as_user"}, func(ctx context.Context, size int) (int, error) {
		var ciphertext []byte
		if err := table.get(ctx, "token", &ciphertext); err != nil {
			return 0, err
		}
		token, err := aead.Open(nil, nil, ciphertext, nil)
		if err != nil {
			return 0, err
		}
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, fmt.Sprint(origin, "/private/", size), nil) //nolint:gosec // the benchmark's own server
		if err != nil {
			return 0, err
		}
		request.Header.Set("Authorization", "Bearer "+string(token))
		return countResponseBytes(http.DefaultClient.Do(request)) //nolint:gosec,bodyclose // the benchmark's own server; countResponseBytes closes the body
	})
}

func addDirectFetchTool(app *oriel.App) {
	_, origin, _ := strings.Cut(os.Getenv(env.StubServers), "=")
	addSizeTool(app, oriel.Tool{Name: "fetch"}, func(_ context.Context, size int) (int, error) {
		return countResponseBytes(http.Get(fmt.Sprint(origin, "/public/", size))) //nolint:gosec,bodyclose // the benchmark's own server; countResponseBytes closes the body
	})
}
