import { openingCall, type ToolName } from "oriel";
import { showList } from "../list";
import type { Invoice } from "../table";

// No types are generated for the benchmark's app.
openingCall("list_invoices" as ToolName).subscribe(({ data }) => {
  if (data) showList((data as unknown as { invoices: Invoice[] }).invoices);
});
