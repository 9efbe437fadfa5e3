// JSON whose numbers keep their digits. JSON.parse alone rounds an integer above 2^53.

/// <reference lib="es2026.json" />

/** Like JSON.parse, but returns a RawJSON for each number that would be written differently. */
export function parseExactJson(text: string): unknown {
  return JSON.parse(text, (_: string, value: unknown, { source = "" }: { source?: string }) =>
    typeof value === "number" && String(value) !== source ? JSON.rawJSON(source) : value,
  );
}

/** Returns `value` as a JavaScript host would have it, so that postMessage can copy it. */
export function toPlainJson<Value>(value: Value): Value {
  return JSON.parse(JSON.stringify(value));
}

/** Formats a string, number or boolean without quotes. */
export function formatScalar(value: unknown): string {
  return JSON.isRawJSON(value) ? value.rawJSON : String(value);
}

export function isSameJson(first: unknown, second: unknown): boolean {
  return JSON.stringify(first) === JSON.stringify(second);
}
