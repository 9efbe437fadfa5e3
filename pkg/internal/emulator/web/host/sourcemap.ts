// Maps a position in a view's HTML to a source location.

import { parseJson } from "../mcp/types";

/** A line and column, both counted from 1. */
export type Position = [line: number, column: number];

export interface SourceLocation {
  where: string;
  excerpt: string;
}

interface SourceMap {
  sources: string[];
  sourcesContent?: (string | null)[];
  mappings: string;
}

const base64Digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
const inlineMapPattern =
  /\/\/# sourceMappingURL=data:application\/json;(?:charset=utf-8;)?base64,([\w+/=]+)/;
const servedMapPattern = /\/\/# sourceMappingURL=(\/_oriel\/maps\/\w+\.map)/;

type MapLoader = (script: string) => Promise<SourceMap | undefined>;

/** Loads the map that is inline in `script`, or that the emulator's server has for it. */
async function loadSourceMap(script: string): Promise<SourceMap | undefined> {
  const path = servedMapPattern.exec(script)?.[1];
  if (path) {
    // The map of an outdated build is not served, and the command may have stopped.
    return fetch(path)
      .then((response) => response.json())
      .catch(() => undefined);
  }
  const blob = inlineMapPattern.exec(script)?.[1];
  if (!blob) return undefined;
  return parseJson(new TextDecoder().decode(Uint8Array.fromBase64(blob))) as SourceMap;
}

/** Returns the innermost stack frame in application code, or else the innermost frame. */
export async function findSourceLocation(
  html: string,
  stack: Position[],
): Promise<SourceLocation | undefined> {
  const maps = new Map<string, ReturnType<MapLoader>>();
  const loadOnce: MapLoader = (script) => {
    const map = maps.get(script) ?? loadSourceMap(script);
    maps.set(script, map);
    return map;
  };
  const locations = await Promise.all(
    stack.slice(0, 12).map((position) => resolvePosition(html, position, loadOnce)),
  );
  return locations.find(({ where }) => !/node_modules|^oriel[:/]/.test(where)) ?? locations[0];
}

async function resolvePosition(
  html: string,
  [line, column]: Position,
  loadMap: MapLoader,
): Promise<SourceLocation> {
  const lines = html.split("\n");
  const offset = lines.slice(0, line - 1).reduce((sum, text) => sum + text.length + 1, column - 1);
  // A script runs from the first opening tag after the previous script's end.
  const tag = html.indexOf("<script", html.lastIndexOf("</script", offset) + 1);
  const start = html.indexOf(">", tag) + 1;
  const map = await loadMap(html.slice(start, html.indexOf("</script", offset)));
  const precedingLines = html.slice(start, offset).split("\n");
  const match =
    map &&
    findOriginalPosition(
      map.mappings,
      precedingLines.length - 1,
      precedingLines.at(-1)?.length ?? 0,
    );
  if (!match)
    return {
      where: `HTML line ${line}:${column}`,
      excerpt: formatExcerpt(lines, line - 1, column - 1),
    };
  const [source, sourceLine, sourceColumn] = match;
  return {
    where: `${map.sources[source]}:${sourceLine + 1}:${sourceColumn + 1}`,
    excerpt: formatExcerpt(
      map.sourcesContent?.[source]?.split("\n") ?? [],
      sourceLine,
      sourceColumn,
    ),
  };
}

/** Decodes the base64 VLQ deltas in `mappings` up to a generated position. */
function findOriginalPosition(
  mappings: string,
  line: number,
  column: number,
): [number, number, number] | undefined {
  let state: [source: number, line: number, column: number] = [0, 0, 0];
  let match: typeof state | undefined;
  for (const [index, segments] of mappings.split(";", line + 1).entries()) {
    let generatedColumn = 0;
    for (const segment of segments.split(",")) {
      const [columnDelta = 0, source, sourceLine = 0, sourceColumn = 0] = decodeVlq(segment);
      generatedColumn += columnDelta;
      if (source === undefined) continue;
      state = [state[0] + source, state[1] + sourceLine, state[2] + sourceColumn];
      if (index === line && generatedColumn <= column) match = state;
    }
  }
  return match;
}

function decodeVlq(segment: string): number[] {
  const values: number[] = [];
  let value = 0;
  let shift = 0;
  for (const character of segment) {
    const digit = base64Digits.indexOf(character);
    value |= (digit & 31) << shift;
    shift += 5;
    if (digit & 32) continue;
    values.push(value & 1 ? -(value >>> 1) : value >>> 1);
    value = 0;
    shift = 0;
  }
  return values;
}

/** One line of source with a caret under the column. */
function formatExcerpt(lines: string[], line: number, column: number): string {
  const text = lines[line]?.replaceAll("\t", " ");
  if (!text) return "";
  const startColumn = Math.min(column, Math.max(text.search(/\S/), column - 50));
  return `${text.slice(startColumn, startColumn + 100).trimEnd()}\n${" ".repeat(column - startColumn)}^`;
}
