import type { Invoice } from "./table";

/** The smallest useful view: a paragraph for each invoice. */
export function showList(invoices: Invoice[]): void {
  for (const { customer } of invoices) {
    const row = document.createElement("p");
    row.textContent = customer;
    document.body.append(row);
  }
}
