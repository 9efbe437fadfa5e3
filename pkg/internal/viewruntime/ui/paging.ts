// Fetches the rows after a table's own.

import { callTool } from "../tools";
import type { ToolName } from "../types";
import { setContent } from "./dom";
import { assertExactIntegers, getValue } from "./field";
import { createNotice } from "./notice";
import { source } from "./source";

/** The pages of one result. */
export interface Pager {
  /** The rows that have been fetched. */
  rows: unknown[];
  hasMore: boolean;
  /** Fetches the next page, unless a request is pending. */
  fetchNext(): void;
}

/** Creates a pager, which calls `onPage` after each page and shows errors in `status`. */
export type Paging = (onPage: () => void, status: HTMLElement) => Pager;

/** Pages through a tool that takes the opening call's arguments and a cursor. */
export const cursorPaging =
  (options: {
    tool: ToolName;
    /** The tool's argument for the cursor. */
    argument: string;
    /** The paths, in the output, of the rows and of the next cursor. */
    rows: string;
    next: string;
  }): Paging =>
  (onPage, status) => {
    let cursor = getValue(source?.call.data, options.next);
    let isFetching = false;
    const pager: Pager = {
      rows: [],
      hasMore: !!cursor,
      async fetchNext() {
        if (isFetching) return;
        isFetching = true;
        try {
          const input = { ...source?.call.input, [options.argument]: cursor };
          assertExactIntegers(input);
          const { data } = await callTool(options.tool, input as never);
          const nextCursor = getValue(data, options.next);
          pager.rows = pager.rows.concat(getValue(data, options.rows) ?? []);
          pager.hasMore = !!nextCursor && nextCursor !== cursor;
          cursor = nextCursor;
          isFetching = false;
          setContent(status);
          onPage();
        } catch (error) {
          isFetching = false;
          setContent(status, createNotice("danger", (error as Error).message));
        }
      },
    };
    return pager;
  };
