// The parts of MCP and MCP Apps that the emulator reads.

/// <reference lib="es2026.typedarrays" />

export type JsonObject = Record<string, unknown>;

export interface Message {
  jsonrpc: "2.0";
  id?: string | number;
  method?: string;
  params?: JsonObject;
  result?: JsonObject;
  error?: { code: number; message: string; data?: unknown };
}

export interface Schema {
  type?: string | string[];
  title?: string;
  description?: string;
  properties?: Record<string, Schema>;
  required?: string[];
  items?: Schema;
  enum?: unknown[];
  const?: unknown;
  oneOf?: Schema[];
  anyOf?: Schema[];
  allOf?: Schema[];
  $ref?: string;
  default?: unknown;
  examples?: unknown[];
  format?: string;
  minimum?: number;
  maximum?: number;
  "x-mcp-header"?: string;
}

export interface IconSource {
  src: string;
  theme?: "light" | "dark";
}

export interface Tool {
  name: string;
  title?: string;
  description?: string;
  icons?: IconSource[];
  inputSchema?: Schema;
  annotations?: { title?: string; readOnlyHint?: boolean };
  _meta?: JsonObject & { ui?: { resourceUri?: string; visibility?: string[] } };
}

export interface ContentBlock {
  type: string;
  text?: string;
  data?: string;
  mimeType?: string;
  uri?: string;
  resource?: Resource;
  /** The role of the prompt message that contains the block. */
  role?: string;
}

export interface ToolResult {
  content?: ContentBlock[];
  structuredContent?: unknown;
  isError?: boolean;
  _meta?: JsonObject;
}

export type DisplayMode = "inline" | "fullscreen" | "pip";

export type DomainList = "connectDomains" | "resourceDomains" | "frameDomains" | "baseUriDomains";

export type Csp = Partial<Record<DomainList, string[]>>;

export interface ViewHints {
  csp?: Csp;
  permissions?: JsonObject;
  domain?: string;
  prefersBorder?: boolean;
  availableDisplayModes?: DisplayMode[];
  preferredDisplayMode?: DisplayMode;
}

export interface Resource {
  uri: string;
  mimeType?: string;
  text?: string;
  blob?: string;
  _meta?: JsonObject & { ui?: ViewHints };
}

export const viewMimeType = "text/html;profile=mcp-app";

/** A JSON-RPC error, from the server or for a view. */
export class RpcError extends Error {
  constructor(
    readonly code: number,
    message: string,
  ) {
    super(message);
  }
}

export function isJsonObject(value: unknown): value is JsonObject {
  return (
    typeof value === "object" && value !== null && !Array.isArray(value) && !JSON.isRawJSON(value)
  );
}

export function getErrorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function getToolTitle(tool: Tool): string {
  return tool.title || tool.annotations?.title || tool.name;
}

export function isReadOnly(tool: Tool): boolean {
  return tool.annotations?.readOnlyHint === true;
}

export function isVisible(tool: Tool, audience: "model" | "app"): boolean {
  return tool._meta?.ui?.visibility?.includes(audience) ?? true;
}

export function getContentBlocks(content: unknown): ContentBlock[] {
  return Array.isArray(content)
    ? (content.filter((block) => isJsonObject(block)) as unknown as ContentBlock[])
    : [];
}

export function getContentText(content: unknown): string {
  return getContentBlocks(content)
    .flatMap((block) => block.text ?? block.resource?.text ?? block.uri ?? [])
    .join("\n");
}

export function getResourceBytes(resource: Resource): Uint8Array<ArrayBuffer> {
  return resource.text === undefined
    ? Uint8Array.fromBase64(resource.blob ?? "")
    : new TextEncoder().encode(resource.text);
}

/** Whether `url` is safe to use as a link: its scheme cannot execute script in this page. */
export function isExternalUrl(url: string): boolean {
  return /^(https?|mailto):$/.test(URL.parse(url)?.protocol ?? "");
}

/** Returns undefined if `text` is not JSON. */
export function parseJson(text: string, parse: (text: string) => unknown = JSON.parse): unknown {
  try {
    return parse(text);
  } catch {
    return undefined;
  }
}

/** Builds the response to `request` from the value or exception of `handle`. */
export async function buildResponse(
  request: Message,
  handle: () => Promise<JsonObject> | JsonObject,
): Promise<Message> {
  try {
    return { jsonrpc: "2.0", id: request.id, result: await handle() };
  } catch (error) {
    const code = error instanceof RpcError ? error.code : -32603;
    return { jsonrpc: "2.0", id: request.id, error: { code, message: getErrorMessage(error) } };
  }
}
