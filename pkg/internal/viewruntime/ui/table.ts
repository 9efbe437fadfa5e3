import { download } from "../actions";
import { ignore } from "../error";
import { host } from "../notifications";
import type { Fields } from "../protocol";
import type { Action } from "./action";
import { encodeCSV } from "./csv";
import { createElement, createIcon, createIconButton, setContent } from "./dom";
import {
  type Field,
  formatField,
  getLocale,
  getValue,
  inferFields,
  isMissing,
  isNumeric,
  isTime,
  type Path,
  renderField,
} from "./field";
import { canEnterFullscreen, enterFullscreen, getSpareHeight, isFullscreen } from "./height";
import { createEmptyState } from "./notice";
import { createPageButtons, getPageStart } from "./pagebuttons";
import type { Pager, Paging } from "./paging";
import { type CommonProps, createTitle, defineComponent, type Instance, type Part } from "./part";
import { setUpRowControls } from "./rowcontrols";
import { createSearch, filterItems, normalizeText } from "./search";
import style from "./table.css?inline";
import { expandText, translate } from "./text";

export interface TableProps<T = Fields> extends CommonProps {
  rows: readonly T[] | null | undefined;
  /** The default is every property of the rows. */
  columns?: Field<NoInfer<T>>[];
  /** Identifies a row across refreshes. The default is the whole row. */
  rowKey?: Path<NoInfer<T>>;
  /** The default is the number of rows that fit the host's height limit. */
  pageSize?: number;
  paging?: Paging;
  selectable?: boolean;
  actions?: Action<NoInfer<T>>[];
  /** Each argument receives a list, with one value for each selected row. */
  bulkActions?: Action<NoInfer<T>>[];
  /** The text for an empty list. */
  empty?: string;
}

export interface TableState {
  query: string;
  sortKey: string;
  /** 1 is ascending, and -1 descending. */
  sortOrder: number;
  /** The index of the page's first row. */
  offset: number;
  selectedKeys: string[];
}

const minPageSize = 3;
/** The rows that fit a desktop host if the table is alone. A correct estimate saves a render. */
const estimatedPageSize = 9;
const initialState: TableState = {
  query: "",
  sortKey: "",
  sortOrder: 1,
  offset: 0,
  selectedKeys: [],
};

/** Sorts by a column. Missing values are last in either order. */
const sortRows = (rows: unknown[], column: Field, order: number): unknown[] => {
  const { compare } = new Intl.Collator(getLocale(), { numeric: true });
  const readSortValue = (row: unknown): string | number | undefined => {
    const value = getValue(row, column.key);
    if (isMissing(value)) return;
    if (isTime(column)) return Date.parse(value as string);
    return isNumeric(column) || typeof value === "number" ? Number(value) : `${value}`;
  };
  return rows
    .map((row) => [readSortValue(row), row] as [number, unknown])
    .sort(([a], [b]) => {
      if (a == null || b == null) return Number(a == null) - Number(b == null);
      return order * (typeof a === "string" ? compare(a, `${b}`) : a - b);
    })
    .map(([, row]) => row);
};

const setUpTable = (
  self: Instance<TableProps, TableState>,
  setUpControls?: typeof setUpRowControls,
): (() => void) => {
  const { root, state, setState } = self;
  const [search, updateSearch] = createSearch((query) => setState({ query, offset: 0 }));
  const titleSlot = createElement(".o-grow");
  const tools = createElement(".o-bar");
  const scroller = createElement(".o-scroll");
  const status = createElement(".o-status", { role: "status" });
  const footer = createElement(".o-bar");
  const createControls = setUpControls?.(self, status);
  root.append(createElement(".o-bar", null, titleSlot, search, tools), scroller, status, footer);

  let firstRows: unknown;
  let pager: Pager | undefined;
  let searchTexts = new Map<unknown, string>();
  let fittedPageSize: number | undefined;
  let fittedLayout: string | undefined;

  /** Sets the page size to fill the spare height, once for each width and display mode. */
  const fitPageSize = (): void => {
    const layout = `${innerWidth}${isFullscreen()}`;
    const rows = scroller.querySelectorAll<HTMLElement>("tbody tr");
    const rowHeight = rows[0]?.offsetHeight;
    if (!rowHeight || layout === fittedLayout) return;
    fittedLayout = layout;
    // The page buttons need room even if they appear only after a refresh or a cleared search.
    const reservedHeight = footer.firstChild ? 0 : rowHeight + 2;
    const rowCount = rows.length + Math.floor((getSpareHeight() - reservedHeight) / rowHeight);
    const pageSize = Math.max(isFullscreen() ? 10 : minPageSize, rowCount);
    if (pageSize !== fittedPageSize) {
      fittedPageSize = pageSize;
      self.render();
    }
  };

  const createHeader = (column: Field): HTMLElement => {
    const order = column.key === state.sortKey ? state.sortOrder : 0;
    const onclick = (): void =>
      setState({ sortKey: order < 0 ? "" : column.key, sortOrder: order ? -1 : 1, offset: 0 });
    return createElement(
      isNumeric(column) ? "th.o-number" : "th",
      { ariaSort: order ? (order > 0 ? "ascending" : "descending") : null },
      createElement(
        "button",
        { name: column.key, onclick },
        column.label,
        createIcon("M8 13V3M4 7l4-4 4 4"),
      ),
    );
  };

  const showPage = (offset: number): void => {
    setState({ offset });
    self.render(); // retries a failed fetch, after which the offset is unchanged
  };

  return () => {
    const { title, rows: ownRows, paging, empty } = self.props;
    const { query, offset } = state;
    if (ownRows !== firstRows) {
      firstRows = ownRows;
      pager = paging?.(self.render, status);
      searchTexts = new Map();
    }
    const allRows = [...(ownRows ?? []), ...(pager?.rows ?? [])];
    fittedPageSize ??= document.querySelectorAll(".o-part")[1] ? minPageSize : estimatedPageSize;
    // The page buttons are as high as a row, so one last row takes their place.
    const { pageSize = fittedPageSize + Number(!pager && allRows.length === fittedPageSize + 1) } =
      self.props;
    const columns = self.props.columns ?? inferFields(Object.assign({}, ...allRows));
    const describeRow = (row: unknown): string =>
      columns
        .flatMap((column) => (column.format === "image" ? [] : formatField(column, row)))
        .join(" | ");

    let rows = filterItems(allRows, query, (row) => {
      if (!searchTexts.has(row)) searchTexts.set(row, normalizeText(describeRow(row)));
      return searchTexts.get(row) as string;
    });
    const sortColumn = columns.find((column) => column.key === state.sortKey);
    if (sortColumn) rows = sortRows(rows, sortColumn, state.sortOrder);
    const start = getPageStart(offset, pageSize, rows.length);
    const page = rows.slice(start, start + pageSize);
    // A search could fetch every page, so it does so only when the user asks for the next.
    if (pager?.hasMore && rows.length < offset + pageSize && (offset || !query)) pager.fetchNext();

    const controls = createControls?.(allRows, page, describeRow);
    const createRow = (cells: HTMLElement[], row?: unknown): HTMLElement =>
      createElement("tr", null, controls?.wrapCells(cells, row) ?? cells);
    const createCells = (row: unknown): HTMLElement[] =>
      columns.map((column) =>
        createElement(
          isNumeric(column) ? "td.o-number" : "td",
          { title: column.format ? "" : formatField(column, row) },
          renderField(column, row),
        ),
      );
    const exportRows = (): unknown =>
      download(`${title || "table"}.csv`, {
        mimeType: "text/csv",
        text: encodeCSV(columns, rows),
      }).catch(ignore);
    const isLong = allRows.length > minPageSize || !!pager?.hasMore;
    const isPaged = rows.length > pageSize || pager?.hasMore;

    setContent(titleSlot, createTitle(title));
    updateSearch(query, isLong);
    setContent(
      tools,
      page.length > 0 &&
        host.get().capabilities?.downloadFile &&
        createIconButton("CSV", "M8 2v8M4.5 7 8 10.5 11.5 7M3 14h10", exportRows),
      isPaged &&
        canEnterFullscreen() &&
        createIconButton(translate(expandText), "M9 3h4v4M7 13H3V9", enterFullscreen),
    );
    setContent(
      scroller,
      page.length > 0
        ? createElement(
            "table",
            { ariaLabel: title },
            createElement("thead", null, createRow(columns.map(createHeader))),
            createElement(
              "tbody",
              null,
              page.map((row) => createRow(createCells(row), row)),
            ),
          )
        : createEmptyState(query ? "" : empty),
    );
    setContent(
      footer,
      controls?.footer,
      isPaged && createPageButtons(start, pageSize, rows.length, showPage, pager?.hasMore),
    );
    if (!self.props.pageSize) queueMicrotask(fitPageSize);
  };
};

/** A list that the user can sort, filter, page, select from and export. */
export const table = /* @__PURE__ */ defineComponent<TableProps, TableState>(
  "table",
  style,
  initialState,
  (self) => setUpTable(self, setUpRowControls),
) as <T>(props: TableProps<T>) => Part;

/** A table without selection or actions, which makes the view about 4 kB smaller. */
export const readOnlyTable = /* @__PURE__ */ defineComponent<TableProps, TableState>(
  "table",
  style,
  initialState,
  setUpTable,
) as <T>(props: Omit<TableProps<T>, "selectable" | "actions" | "bulkActions">) => Part;
