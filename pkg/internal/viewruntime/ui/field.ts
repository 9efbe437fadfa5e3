// Reads and formats the fields of a result, in the host's locale and time zone.

import { toJSON } from "../content";
import { host } from "../notifications";
import type { Fields } from "../protocol";
import { type Content, createElement } from "./dom";

export type Tone = "success" | "warning" | "danger" | "info";

/** A property of T, or a dotted path that starts with one. */
export type Path<T> = (keyof T & string) | `${keyof T & string}.${string}`;

/** How a value is labelled and formatted. The struct tags of package orielui set the same options. */
export interface Field<T = Fields> {
  key: Path<T>;
  label: string;
  /** A percentage is a fraction: 0.25 is 25%. Without a format, the value is shown as it is. */
  format?: "number" | "percent" | "date" | "datetime" | "link" | "image" | "badge";
  /** An ISO 4217 code, or the path of one. */
  currency?: string;
  /** Whether an amount is in minor units, such as cents. */
  minor?: boolean;
  /** An ECMA-402 unit, such as "celsius". */
  unit?: string;
  compact?: boolean;
  /** The path of a URL that the value links to. */
  link?: Path<T>;
  /** A badge's colour for each value. */
  tones?: Record<string, Tone>;
  /** A metric's change. */
  change?: Field<T>;
  /** Whether a decrease is good. */
  inverse?: boolean;
}

const getProperty = (item: unknown, name: string): unknown => (item as Fields | undefined)?.[name];

/** Returns the value at a path. A map's key, such as a hostname, may itself contain dots. */
export const getValue = (item: unknown, path = ""): unknown =>
  getProperty(item, path) ?? path.split(".").reduce(getProperty, item);

/** Throws if an argument contains an integer that JSON.parse has rounded, since it may identify another record. */
export const assertExactIntegers = (input: Fields): void => {
  for (const name in input) {
    toJSON(input[name], (_, value) => {
      if (!Number.isInteger(value) || Number.isSafeInteger(value)) return value;
      throw new Error(`${name} exceeds 2^53; encode it as a string`);
    });
  }
};

/** Identifies an item across refreshes. */
export const getKey = (item: unknown, path?: string): string =>
  toJSON(getValue(item, path) ?? item);

export const isNumeric = (field: Field): boolean =>
  field.format === "number" || field.format === "percent" || !!(field.currency || field.unit);

export const isTime = (field: Field): boolean => /^date/.test(field.format as string);

/** Reports whether a value is absent, empty or Go's zero time. */
export const isMissing = (value: unknown): boolean =>
  value == null || value === "" || value === "0001-01-01T00:00:00Z";

export const getLocale = (): string | undefined => host.get().locale?.replaceAll("_", "-");

/** Intl's constructors are about 100 times as slow as formatting one value. */
const formatters: Record<string, unknown> = {};

const getFormatter = <T>(
  type: new (locale?: string, options?: object) => T,
  options: object,
): T => {
  const locale = getLocale();
  const key = locale + toJSON(options);
  formatters[key] ??= new type(locale, options);
  return formatters[key] as T;
};

export const formatNumber = (value: number, options: Intl.NumberFormatOptions = {}): string =>
  getFormatter(Intl.NumberFormat, options).format(value);

/** Formats a time. A date without a time of day is the same in every time zone. */
export const formatTime = (
  time: number,
  isCalendarDate: boolean,
  options: Intl.DateTimeFormatOptions,
): string => {
  const timeZone = isCalendarDate ? "UTC" : host.get().timeZone;
  return getFormatter(Intl.DateTimeFormat, { timeZone, ...options }).format(time);
};

export const isCalendarDate = (field: Field, value: unknown): boolean =>
  field.format === "date" && /^[\d-]+(T00:00:00Z)?$/.test(value as string);

/** Returns a field's value as text. `item` supplies a currency that the field names by path. */
export const formatValue = (
  field: Field,
  value: unknown,
  item?: unknown,
  overrides?: Intl.NumberFormatOptions,
): string => {
  if (isMissing(value)) return "";
  if (Array.isArray(value)) return value.map((entry) => formatValue(field, entry, item)).join(", ");
  if (typeof value === "object") return toJSON(value);
  if (typeof value === "boolean") return value ? "✓" : "✕";
  try {
    if (isTime(field)) {
      return formatTime(Date.parse(value as string), isCalendarDate(field, value), {
        dateStyle: "medium",
        timeStyle: field.format === "date" ? undefined : "short",
      });
    }
    if (isNumeric(field)) {
      // A code is never a path, even if the item has a property named USD.
      const isCode = /^[A-Z]{3}$/.test(field.currency as string);
      const currency = ((!isCode && getValue(item, field.currency)) || field.currency) as string;
      const isPercent = field.format === "percent";
      const style = currency ? "currency" : field.unit ? "unit" : isPercent ? "percent" : "decimal";
      const options = { style, currency, unit: field.unit } as const;
      const divisor = field.minor
        ? 10 **
          (getFormatter(Intl.NumberFormat, options).resolvedOptions().maximumFractionDigits ?? 0)
        : 1;
      // A decimal string is formatted exactly.
      return formatNumber(field.minor ? Number(value) / divisor : (value as number), {
        ...options,
        ...((isPercent || field.compact) && { minimumFractionDigits: 0, maximumFractionDigits: 1 }),
        ...(field.compact && { notation: "compact" }),
        ...(style === "decimal" &&
          Math.abs(value as number) < 1 && { maximumSignificantDigits: 3 }),
        ...overrides,
      });
    }
  } catch {
    // The date, currency, locale or time zone is invalid, so the value is shown unformatted.
  }
  return `${value}`;
};

export const formatField = (field: Field, item: unknown): string =>
  formatValue(field, getValue(item, field.key), item);

/** Replaces each {path} in `template` with the value in `item`, formatted if `fields` has the path. */
export const fillTemplate = (template: string, item: unknown, fields?: Field[]): string =>
  template.replace(/\{([\w.-]+)\}/g, (_, key) =>
    formatField(fields?.find((field) => field.key === key) ?? ({ key } as Field), item),
  );

/** Links content to `url`, unless its scheme is one that the host cannot open. */
export const createLink = (url: unknown, content: Content): Content =>
  /^(https?|mailto|tel):/i.test(url as string)
    ? createElement("a", { href: url }, content)
    : content;

/** Creates an image, which is an empty placeholder if `url` is unusable. */
export const createImage = (url: unknown): HTMLElement =>
  createElement(
    "span.o-image",
    null,
    /^(https?:|data:image\/)/i.test(url as string) &&
      createElement("img", {
        alt: "",
        loading: "lazy",
        onerror: (event: Event) => (event.target as Element).remove(),
        src: url,
      }),
  );

export const renderField = (field: Field, item: unknown): Content => {
  const value = getValue(item, field.key);
  const text = formatField(field, item);
  if (field.format === "image") return createImage(value);
  if (!text) return createElement("span.o-muted", null, "–");
  if (field.format === "badge") {
    return [value]
      .flat()
      .map((entry, index) => [
        index > 0 && " ",
        createElement(
          "bdi",
          { className: `o-badge o-${field.tones?.[entry as string] ?? ""}` },
          `${entry}`,
        ),
      ]);
  }
  const isURL = field.format === "link";
  const label = createElement("bdi", null, isURL ? text.replace(/^https?:\/\/|\/$/g, "") : text);
  return createLink(isURL ? value : getValue(item, field.link), label);
};

/** Returns a field for each property of a value whose type is unknown. */
export const inferFields = (value: unknown): Field[] =>
  Object.keys(value ?? {}).map((key) => ({ key, label: key }));
