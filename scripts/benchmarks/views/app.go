// Package views is the app of the benchmark's views section. Each directory beside it is a hand-written view of its tool.
package views

import (
	"context"
	"fmt"

	"github.com/oriel/oriel/pkg/oriel"
	"github.com/oriel/oriel/pkg/orielui"
)

// ToolName is the app's only tool. It returns as many invoices as its argument "count" specifies.
const ToolName = "list_invoices"

type query struct {
	Count int `json:"count"`
}

type invoice struct {
	ID       string  `json:"id"`
	Customer string  `json:"customer"`
	Status   string  `json:"status" enum:"Paid,Open,Overdue"`
	Due      string  `json:"due" display:"date"`
	Amount   float64 `json:"amount" display:"currency=USD"`
}

type invoiceList struct {
	Invoices []invoice `json:"invoices"`
}

// Text keeps 1,000 invoices within the size limit, which the JSON as text would exceed.
func (list invoiceList) Text() string {
	return fmt.Sprint("There are ", len(list.Invoices), " invoices.")
}

// NewApp returns an app whose view is a table that is declared in Go.
func NewApp() *oriel.App {
	app := oriel.New(oriel.Options{Name: "invoices", Access: oriel.Public{}})
	view := orielui.NewView(orielui.Table{Title: "Invoices"})
	app.AddTool(oriel.Tool{Name: ToolName, Description: "Lists invoices.", ReadOnly: true, View: view}, listInvoices)
	return app
}

func listInvoices(_ context.Context, input query) (list invoiceList, _ error) {
	statuses := []string{"Paid", "Open", "Overdue"}
	for i := range input.Count {
		list.Invoices = append(list.Invoices, invoice{
			ID: fmt.Sprint("A-", 1000+i), Customer: fmt.Sprint("Customer ", i), Status: statuses[i%len(statuses)],
			Due: fmt.Sprintf("2027-%02d-%02d", i%12+1, i%28+1), Amount: float64(i*7919%100_000) / 4,
		})
	}
	return list, nil
}
