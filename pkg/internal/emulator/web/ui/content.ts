// Renders JSON and content blocks, truncated to keep rendering fast.

import { type ContentBlock, getContentBlocks, type JsonObject, parseJson } from "../mcp/types";
import type { ModelInput } from "../state/delivery";
import { parseExactJson } from "../util/json";
import { type Child, h } from "./dom";

const initialLength = 6000;
const jsonTokenPattern = /("(?:[^"\\]|\\.)*")(:?)|\b(?:true|false|null)\b|-?\d[\d.eE+-]*/g;

export function renderJson(value: unknown): HTMLElement {
  return renderTruncated(h("pre", { class: "json", tabindex: 0 }), formatJson(value), (text) => {
    const parts: Child[] = [];
    let end = 0;
    for (const match of text.matchAll(jsonTokenPattern)) {
      const [token, string, colon] = match;
      parts.push(
        text.slice(end, match.index),
        h("span", { class: colon ? "key" : string ? "string" : "literal" }, token),
      );
      end = match.index + token.length;
    }
    return [parts, text.slice(end)];
  });
}

/** Indents JSON, but keeps short arrays and objects on one line. */
export function formatJson(value: unknown, indent = ""): string {
  if (typeof value !== "object" || value === null || JSON.isRawJSON(value))
    return JSON.stringify(value) ?? "null";
  const isArray = Array.isArray(value);
  const items = Object.entries(value)
    .filter(([, item]) => item !== undefined)
    .map(
      ([key, item]) =>
        `${isArray ? "" : `${JSON.stringify(key)}: `}${formatJson(item, `${indent}  `)}`,
    );
  const [open, close] = isArray ? "[]" : "{}";
  if (items.reduce((length, item) => length + item.length + 2, indent.length) < 50)
    return open + items.join(", ") + close;
  return `${open}\n${indent}  ${items.join(`,\n${indent}  `)}\n${indent}${close}`;
}

export function renderBlocks(content: unknown): HTMLElement[] {
  return getContentBlocks(content).flatMap((block) => {
    const caption = [block.role, block.resource?.uri, block.resource?.mimeType]
      .filter(Boolean)
      .join(" · ");
    return caption
      ? [h("p", { class: "caption" }, caption), renderBlock(block)]
      : renderBlock(block);
  });
}

export function renderModelInput({ content, structuredContent }: ModelInput): Child {
  return [renderBlocks(content), structuredContent !== undefined && renderJson(structuredContent)];
}

function renderBlock(block: ContentBlock): HTMLElement {
  const { mimeType = "", text, blob = block.data } = { ...block, ...block.resource };
  const src = `data:${mimeType};base64,${blob}`;
  if (text !== undefined) return renderText(String(text));
  if (blob === undefined) return renderJson(block);
  if (mimeType.startsWith("image/"))
    return h("img", { class: "block", src, alt: "An image block" });
  if (mimeType.startsWith("audio/")) return h("audio", { class: "block", src, controls: true });
  const byteCount = Math.floor((String(blob).replaceAll("=", "").length * 3) / 4);
  return h("p", { class: "empty" }, `${byteCount.toLocaleString("en-US")} bytes of binary data`);
}

function renderText(text: string): HTMLElement {
  const value = /^[[{]/.test(text) ? parseJson(text, parseExactJson) : undefined;
  return value
    ? renderJson(value)
    : renderTruncated(h("p", { class: "block" }), text, (visibleText) => visibleText);
}

/** Formats arguments on one line: city: "Oslo", days: 3. */
export function summarizeArguments(args: JsonObject): string {
  return Object.entries(args)
    .map(([name, value]) => `${name}: ${JSON.stringify(value)}`)
    .join(", ")
    .slice(0, 200);
}

function renderTruncated(
  element: HTMLElement,
  text: string,
  render: (text: string) => Child,
): HTMLElement {
  const hiddenLength = text.length - initialLength;
  const expandButton = h(
    "button",
    { type: "button", class: "more", onclick: () => element.replaceChildren(text) },
    `Show ${hiddenLength.toLocaleString("en-US")} more characters`,
  );
  element.append(
    h("span", {}, render(text.slice(0, initialLength)), hiddenLength > 0 && expandButton),
  );
  return element;
}
