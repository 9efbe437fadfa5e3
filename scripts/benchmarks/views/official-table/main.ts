import { App } from "@modelcontextprotocol/ext-apps";
import { type Invoice, showTable } from "../table";

const app = new App({ name: "official", version: "1" });
app.ontoolresult = ({ structuredContent }) =>
  showTable((structuredContent as { invoices: Invoice[] }).invoices, app.getHostContext());
await app.connect();
