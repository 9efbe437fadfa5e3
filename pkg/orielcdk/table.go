package orielcdk

import (
	"slices"

	"github.com/aws/aws-cdk-go/awscdk/v2"
	"github.com/aws/aws-cdk-go/awscdk/v2/awsdynamodb"
	"github.com/aws/aws-cdk-go/awscdk/v2/awslambda"
	"github.com/aws/jsii-runtime-go"

	"github.com/oriel/oriel/pkg/internal/contract/declaration"
	"github.com/oriel/oriel/pkg/internal/contract/env"
	"github.com/oriel/oriel/pkg/internal/contract/layout"
	"github.com/oriel/oriel/pkg/internal/contract/route"
)

// tablePrices are DynamoDB's on-demand list prices in us-east-1.
const tablePrices = "The table has no fixed cost: $0.625 a million 1 KB writes, $0.125 a million 4 KB reads, and $0.45 a GB-month with point-in-time recovery."

// addTable adds the app's table, if it needs one, and grants it to each function that runs the app's code.
func (s *Stack) addTable() {
	if !s.app.UsesTable {
		return
	}
	var functions []awslambda.Function
	for _, spec := range route.Functions() {
		if s.runsAppCode(spec.Group) {
			functions = append(functions, s.listGroupFunctions(spec.Group)...)
		}
	}
	if s.target.sam {
		// SAM has no DynamoDB, so each container uses an embedded database.
		setEnvironment(functions, env.DataDirectory, jsii.String("/tmp/oriel"))
		return
	}
	s.Table = awsdynamodb.NewTable(s.CDK, jsii.String("Data"), &awsdynamodb.TableProps{
		PartitionKey:                     &awsdynamodb.Attribute{Name: jsii.String(layout.TablePartitionKey), Type: awsdynamodb.AttributeType_STRING},
		SortKey:                          &awsdynamodb.Attribute{Name: jsii.String(layout.TableSortKey), Type: awsdynamodb.AttributeType_STRING},
		BillingMode:                      awsdynamodb.BillingMode_PAY_PER_REQUEST,
		TimeToLiveAttribute:              jsii.String(layout.TableTTLAttribute),
		PointInTimeRecoverySpecification: &awsdynamodb.PointInTimeRecoverySpecification{PointInTimeRecoveryEnabled: jsii.Bool(true)},
		RemovalPolicy:                    awscdk.RemovalPolicy_RETAIN,
	})
	s.allowTable(s.Table.TableArn())
	setEnvironment(functions, env.Table, s.Table.TableName())
	for _, function := range functions {
		function.AddToRolePolicy(newAllowStatement(s.Table.TableArn(), "dynamodb:GetItem", "dynamodb:PutItem", "dynamodb:DeleteItem", "dynamodb:Query"))
	}
	s.addOutput("TableName", s.Table.TableName(), "The DynamoDB table that contains the app's data")
}

// runsAppCode reports whether a group runs one of the app's own handlers, or a view's Render.
func (s *Stack) runsAppCode(group route.Group) bool {
	rendersViews := slices.ContainsFunc(s.app.Views, func(view declaration.View) bool { return view.Source == declaration.ViewFunc })
	if rendersViews && (group == route.Resources || group == route.Tools) {
		return true
	}
	return slices.ContainsFunc(s.app.ListHandlers(group), func(handler declaration.Handler) bool { return handler.Kind != declaration.BuiltinHandler })
}
