// The table that app.go declares, written on the DOM: formatted cells, sorting, search and pages.

import "./table.css";

export interface Invoice {
  id: string;
  customer: string;
  status: string;
  due: string;
  amount: number;
}

/** As many rows as the declared table fits in the benchmark's host. */
const pageSize = 9;
const labels = { id: "ID", customer: "Customer", status: "Status", due: "Due", amount: "Amount" };

const createElement = <K extends keyof HTMLElementTagNameMap>(
  tag: K,
  properties: Partial<HTMLElementTagNameMap[K]>,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[K] => {
  const element = document.createElement(tag);
  element.append(...children);
  return Object.assign(element, properties);
};

export function showTable(invoices: Invoice[], { locale }: { locale?: string } = {}): void {
  const dateFormat = new Intl.DateTimeFormat(locale, { dateStyle: "medium", timeZone: "UTC" });
  const amountFormat = new Intl.NumberFormat(locale, { style: "currency", currency: "USD" });
  let rows = invoices;
  let offset = 0;

  const createRow = ({ id, customer, status, due, amount }: Invoice): HTMLElement => {
    const badge = createElement("span", { className: `badge ${status}` }, status);
    const cells = [
      id,
      customer,
      badge,
      dateFormat.format(Date.parse(due)),
      amountFormat.format(amount),
    ];
    return createElement("tr", {}, ...cells.map((cell) => createElement("td", {}, cell)));
  };
  const showPage = (nextOffset: number): void => {
    offset = nextOffset;
    const end = Math.min(offset + pageSize, rows.length);
    body.replaceChildren(...rows.slice(offset, end).map(createRow));
    range.textContent = `${offset + 1}–${end} / ${rows.length}`;
    previous.disabled = offset === 0;
    next.disabled = end === rows.length;
  };
  const createHeader = ([key, label]: [string, string]): HTMLElement => {
    const name = key as keyof Invoice;
    const onclick = (): void => {
      rows = rows.toSorted((a, b) => Number(a[name] > b[name]) - Number(a[name] < b[name]));
      showPage(0);
    };
    return createElement("th", {}, createElement("button", { onclick }, label));
  };
  const filterRows = (): void => {
    const query = search.value.toLowerCase();
    rows = invoices.filter((row) => Object.values(row).join().toLowerCase().includes(query));
    showPage(0);
  };

  const search = createElement("input", {
    type: "search",
    placeholder: "Search",
    oninput: filterRows,
  });
  const head = createElement(
    "thead",
    {},
    createElement("tr", {}, ...Object.entries(labels).map(createHeader)),
  );
  const body = createElement("tbody", {});
  const range = createElement("span", {});
  const previous = createElement("button", { onclick: () => showPage(offset - pageSize) }, "‹");
  const next = createElement("button", { onclick: () => showPage(offset + pageSize) }, "›");
  showPage(0);
  document.body.append(
    createElement("header", {}, createElement("h2", {}, "Invoices"), search),
    createElement("table", {}, head, body),
    createElement("footer", {}, range, previous, next),
  );
}
