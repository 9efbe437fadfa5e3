// Package dynamo implements [table.Table] on DynamoDB.
package dynamo

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/oriel/oriel/pkg/internal/contract/layout"
	"github.com/oriel/oriel/pkg/internal/server/table"
)

// Table is one DynamoDB table.
type Table struct {
	name      string
	getClient func() *client
}

// New returns a table in config's Region or, if endpoint is set, on a compatible server. It does no work until first use.
func New(name string, config aws.Config, endpoint string) Table {
	return Table{name, sync.OnceValue(func() *client { return newClient(config, endpoint) })}
}

// attribute is an AttributeValue that is a non-empty string or a number. A missing attribute reads as zero.
type attribute struct {
	Text   string `json:"S,omitzero"`
	Number int64  `json:"N,string,omitzero"`
}

type attributes = map[string]attribute

// storedItem is an item or, with only Partition and Key, its key. Package layout has the names that the stack declares.
type storedItem struct {
	Partition   attribute `json:"pk"`
	Key         attribute `json:"sk"`
	Format      attribute `json:"format,omitzero"`
	Value       attribute `json:"value,omitzero"`
	Revision    attribute `json:"revision,omitzero"`
	Schema      attribute `json:"schemaId,omitzero"`
	ExpiresMs   attribute `json:"expiresMs,omitzero"`
	DeleteAfter attribute `json:"deleteAfter,omitzero"`
}

// request has the members of GetItem, PutItem, DeleteItem and Query that Oriel uses.
type request struct {
	TableName                 string
	Key                       storedItem `json:",omitzero"`
	Item                      storedItem `json:",omitzero"`
	ConditionExpression       string     `json:",omitzero"`
	KeyConditionExpression    string     `json:",omitzero"`
	ExpressionAttributeValues attributes `json:",omitzero"`
	ExclusiveStartKey         storedItem `json:",omitzero"`
	ConsistentRead            bool       `json:",omitzero"`
	ScanIndexForward          *bool      `json:",omitzero"`
	Limit                     int        `json:",omitzero"`
}

type response struct {
	Item, LastEvaluatedKey storedItem
	Items                  []storedItem
}

// Get implements [table.Table].
func (t Table) Get(ctx context.Context, partition, key string) (table.Item, error) {
	output, err := t.read(ctx, "GetItem", request{Key: encodeKey(partition, key)})
	if err != nil {
		return table.Item{}, err
	}
	if output.Item.Key.Text == "" {
		return table.Item{}, table.ErrNotFound
	}
	item, err := decodeItem(output.Item)
	if err == nil && item.IsExpired() {
		return table.Item{}, table.ErrNotFound
	}
	return item, err
}

// Put implements [table.Table].
func (t Table) Put(ctx context.Context, partition string, item table.Item, condition table.Condition) error {
	input := request{Item: encodeItem(partition, item)}
	if condition != (table.Condition{}) {
		input.ConditionExpression, input.ExpressionAttributeValues = encodeCondition(condition, item)
	}
	return t.write(ctx, "PutItem", input)
}

// Delete implements [table.Table].
func (t Table) Delete(ctx context.Context, partition, key, revision string) error {
	input := request{Key: encodeKey(partition, key)}
	if revision != "" {
		input.ConditionExpression, input.ExpressionAttributeValues = encodeCondition(table.Condition{Revision: revision}, table.Item{})
	}
	return t.write(ctx, "DeleteItem", input)
}

// ReadBatch implements [table.Table]. DynamoDB also ends a batch at 1 MiB.
func (t Table) ReadBatch(ctx context.Context, partition string, query table.Query) ([]table.Item, string, error) {
	input := request{
		KeyConditionExpression:    layout.TablePartitionKey + " = :partition",
		ExpressionAttributeValues: attributes{":partition": {Text: partition}},
		ScanIndexForward:          new(!query.Descending),
		Limit:                     query.BatchSize,
	}
	if query.Prefix != "" { // DynamoDB rejects an empty key value
		input.KeyConditionExpression += " AND begins_with(" + layout.TableSortKey + ", :prefix)"
		input.ExpressionAttributeValues[":prefix"] = attribute{Text: query.Prefix}
	}
	if query.After != "" {
		input.ExclusiveStartKey = encodeKey(partition, query.After)
	}
	output, err := t.read(ctx, "Query", input)
	if err != nil {
		return nil, "", err
	}
	items := make([]table.Item, len(output.Items))
	for i, stored := range output.Items {
		items[i], err = decodeItem(stored)
		if err != nil {
			return nil, "", err
		}
	}
	return items, output.LastEvaluatedKey.Key.Text, nil
}

func (t Table) read(ctx context.Context, operation string, input request) (response, error) {
	input.TableName = t.name
	input.ConsistentRead = true
	output, _, err := t.getClient().call(ctx, operation, input)
	if err != nil {
		return output, fmt.Errorf("reading from DynamoDB: %w", err)
	}
	return output, nil
}

// write reports a conflict only when it is certain that no attempt was applied.
func (t Table) write(ctx context.Context, operation string, input request) error {
	input.TableName = t.name
	_, mayHaveApplied, err := t.getClient().call(ctx, operation, input)
	isConflict := getRejectionCode(err) == "ConditionalCheckFailedException"
	switch {
	case err == nil:
		return nil
	case isConflict && mayHaveApplied:
		return fmt.Errorf("writing to DynamoDB: %w", table.ErrSuperseded)
	case isConflict:
		return table.ErrConflict
	case mayHaveApplied:
		return fmt.Errorf("writing to DynamoDB: %w: %w", table.ErrOutcomeUnknown, err)
	}
	return fmt.Errorf("writing to DynamoDB: %w", err)
}

// encodeCondition also matches newItem, so that a retry after a lost response succeeds.
// None of the attribute names is a reserved word.
func encodeCondition(condition table.Condition, newItem table.Item) (string, attributes) {
	var terms []string
	values := attributes{}
	addTerm := func(comparison, placeholder string, value attribute) {
		if value != (attribute{}) {
			terms = append(terms, comparison+placeholder)
			values[placeholder] = value
		}
	}
	if condition.Absent {
		terms = append(terms, "attribute_not_exists("+layout.TablePartitionKey+")")
		addTerm("expiresMs <= ", ":now", attribute{Number: time.Now().UnixMilli()})
	}
	addTerm("revision = ", ":revision", attribute{Text: condition.Revision})
	addTerm("schemaId = ", ":schema", attribute{Text: condition.Schema})
	if !condition.Matches(newItem) {
		addTerm("revision = ", ":newRevision", attribute{Text: newItem.Revision})
	}
	return strings.Join(terms, " OR "), values
}

func encodeKey(partition, key string) storedItem {
	return storedItem{Partition: attribute{Text: partition}, Key: attribute{Text: key}}
}

func encodeItem(partition string, item table.Item) storedItem {
	stored := encodeKey(partition, item.Key)
	stored.Format.Number = table.Format
	stored.Value.Text = string(item.Value)
	stored.Revision.Text = item.Revision
	stored.Schema.Text = item.Schema
	if !item.ExpiresAt.IsZero() {
		stored.ExpiresMs.Number = item.ExpiresAt.UnixMilli()
		stored.DeleteAfter.Number = item.ExpiresAt.Unix() + 1
	}
	return stored
}

func decodeItem(stored storedItem) (table.Item, error) {
	item := table.Item{Key: stored.Key.Text, Value: []byte(stored.Value.Text), Revision: stored.Revision.Text, Schema: stored.Schema.Text}
	if stored.ExpiresMs.Number != 0 {
		item.ExpiresAt = time.UnixMilli(stored.ExpiresMs.Number)
	}
	return item, table.CheckFormat(int(stored.Format.Number))
}
