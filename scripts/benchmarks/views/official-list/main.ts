import { App } from "@modelcontextprotocol/ext-apps";
import { showList } from "../list";
import type { Invoice } from "../table";

const app = new App({ name: "official", version: "1" });
app.ontoolresult = ({ structuredContent }) =>
  showList((structuredContent as { invoices: Invoice[] }).invoices);
await app.connect();
