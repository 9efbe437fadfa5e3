import { host, openingCall, type ToolName } from "oriel";
import { type Invoice, showTable } from "../table";

// No types are generated for the benchmark's app.
openingCall("list_invoices" as ToolName).subscribe(({ data }) => {
  if (data) showTable((data as unknown as { invoices: Invoice[] }).invoices, host.get());
});
