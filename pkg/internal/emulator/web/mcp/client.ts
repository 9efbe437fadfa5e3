// A Streamable HTTP client for protocol versions 2026-07-28 and 2025-11-25.

import { formatScalar } from "../util/json";
import { isScopeChallenge, ScopeError, UnreachableError } from "./errors";
import { postJson, readEvents } from "./http";
import type { OAuthSession } from "./oauth";
import type { TrafficLog } from "./traffic";
import {
  buildResponse,
  type IconSource,
  isJsonObject,
  type JsonObject,
  type Message,
  parseJson,
  RpcError,
  type Schema,
  type Tool,
  viewMimeType,
} from "./types";

const modernVersion = "2026-07-28";
const legacyVersion = "2025-11-25";
export const eras = ["auto", modernVersion, legacyVersion] as const;
export type Era = (typeof eras)[number];

const metaPrefix = "io.modelcontextprotocol/";
const clientInfo = { name: "oriel-emulator", version: "1" };

/** Handlers for server messages that arrive before the response. */
export interface Listener {
  signal?: AbortSignal;
  onNotification?(method: string, params: JsonObject): void;
  onRequest?(method: string, params: JsonObject): Promise<JsonObject>;
}

/** The properties of a host profile that affect the protocol. */
export interface ClientOptions {
  userAgent: string;
  /** Present if the host renders views. */
  view?: object;
  elicitation: string[];
  legacyOnly?: boolean;
  tasks?: boolean;
  openai?: boolean;
}

class HttpError extends Error {
  constructor(
    readonly response: Response,
    body: string,
  ) {
    super(`HTTP ${response.status}: ${body.trim().slice(0, 500) || "no JSON-RPC response"}`);
  }
}

export class Client {
  version: string = modernVersion;
  server: { name?: string; title?: string; version?: string; icons?: IconSource[] } = {};
  capabilities: JsonObject = {};
  tools: Tool[] = [];
  #sessionId: string | null = null;
  #lastId = 0;

  constructor(
    readonly options: ClientOptions,
    readonly oauth: OAuthSession,
    private readonly traffic: TrafficLog,
  ) {}

  async connect(era: Era, signal: AbortSignal): Promise<void> {
    const isLegacy = era === legacyVersion || this.options.legacyOnly;
    if (isLegacy || !(await this.#discover(era, signal))) await this.#initialize(signal);
    if (this.capabilities.tools) this.tools = await this.list<Tool>("tools", signal);
  }

  findTool(name: unknown): Tool | undefined {
    return this.tools.find((tool) => tool.name === name);
  }

  /** Returns the server's named capability, such as openai/settings. */
  getExtension(name: string): JsonObject | undefined {
    const { extensions, experimental } = this.capabilities as Record<
      string,
      JsonObject | undefined
    >;
    const legacyValue = this.version === modernVersion ? undefined : experimental?.[name];
    return [extensions?.[name], legacyValue].find(isJsonObject);
  }

  /** Reads every page of a list. */
  async list<Item>(
    kind: "tools" | "resources" | "resourceTemplates" | "prompts",
    signal?: AbortSignal,
  ): Promise<Item[]> {
    const method = kind === "resourceTemplates" ? "resources/templates/list" : `${kind}/list`;
    const items: Item[] = [];
    const visitedCursors = new Set<unknown>();
    let cursor: unknown;
    do {
      visitedCursors.add(cursor);
      const page = await this.request(method, { cursor }, { signal });
      items.push(...((page[kind] ?? []) as Item[]));
      cursor = page.nextCursor ?? undefined;
    } while (!visitedCursors.has(cursor));
    return items;
  }

  /** Sends a request. Authenticates or renews the session if the server requires it. */
  async request(method: string, params: JsonObject, listener: Listener = {}): Promise<JsonObject> {
    let hasSteppedUp = false;
    for (let attempt = 1; ; attempt++) {
      try {
        return await this.#send(
          { jsonrpc: "2.0", id: ++this.#lastId, method, params: this.#addRequestMeta(params) },
          listener,
        );
      } catch (error) {
        if (!(error instanceof HttpError)) throw error;
        const { status, headers } = error.response;
        const challenge = headers.get("X-Oriel-Challenge") ?? "";
        const requiresScope = status === 403 && isScopeChallenge(challenge);
        if (requiresScope && hasSteppedUp) throw new ScopeError(challenge);
        hasSteppedUp ||= requiresScope;
        // Three attempts allow authentication followed by a scope step-up.
        if (attempt === 3) throw error;
        if (!challenge && headers.has("X-Amzn-Remapped-Www-Authenticate")) {
          throw new Error(
            "AWS renamed the server's WWW-Authenticate header to X-Amzn-Remapped-Www-Authenticate, so no host will offer to sign in. Restore the name in a gateway response or at CloudFront.",
          );
        }
        if (status === 401 || requiresScope) {
          await this.oauth.authenticate(challenge, listener.signal);
        } else if (status === 404 && this.#sessionId) {
          await this.#initialize(listener.signal);
        } else {
          throw error;
        }
      }
    }
  }

  async #discover(era: Era, signal: AbortSignal): Promise<boolean> {
    try {
      const { supportedVersions, capabilities, _meta } = await this.request(
        "server/discover",
        {},
        { signal },
      );
      if (!Array.isArray(supportedVersions) || !supportedVersions.includes(modernVersion)) {
        throw new RpcError(-32022, `The server does not support ${modernVersion}.`);
      }
      this.server = (_meta as JsonObject | undefined)?.[`${metaPrefix}serverInfo`] ?? {};
      this.capabilities = isJsonObject(capabilities) ? capabilities : {};
      return true;
    } catch (error) {
      const isRejected =
        error instanceof RpcError || (error instanceof HttpError && error.response.status !== 502);
      if (era === "auto" && isRejected) return false;
      throw error;
    }
  }

  async #initialize(signal?: AbortSignal): Promise<void> {
    this.version = legacyVersion;
    this.#sessionId = null;
    const params = {
      protocolVersion: legacyVersion,
      capabilities: this.#buildCapabilities(),
      clientInfo,
    };
    const result = await this.request("initialize", params, { signal });
    this.version = String(result.protocolVersion);
    this.server = result.serverInfo ?? {};
    this.capabilities = isJsonObject(result.capabilities) ? result.capabilities : {};
    await this.#send({ jsonrpc: "2.0", method: "notifications/initialized" });
    if (this.capabilities.logging) {
      // A server that rejects this request works without logs. The traffic log shows the
      // error.
      await this.request("logging/setLevel", { level: "debug" }, { signal }).catch(() => {});
    }
  }

  #buildCapabilities(): JsonObject {
    const { view, elicitation, tasks } = this.options;
    return {
      elicitation:
        elicitation.length > 0
          ? Object.fromEntries(elicitation.map((mode) => [mode, {}]))
          : undefined,
      extensions: {
        [`${metaPrefix}ui`]: view ? { mimeTypes: [viewMimeType] } : undefined,
        [`${metaPrefix}tasks`]: tasks && this.version === modernVersion ? {} : undefined,
      },
    };
  }

  #addRequestMeta(params: JsonObject): JsonObject {
    if (this.version !== modernVersion) return params;
    const _meta = {
      ...(params._meta as JsonObject),
      [`${metaPrefix}protocolVersion`]: modernVersion,
      [`${metaPrefix}clientCapabilities`]: this.#buildCapabilities(),
      [`${metaPrefix}clientInfo`]: clientInfo,
      [`${metaPrefix}logLevel`]: "debug",
    };
    return { ...params, _meta };
  }

  #buildHeaders({ method, params = {} }: Message): Headers {
    const headers = new Headers({
      "Content-Type": "application/json",
      Accept: "application/json, text/event-stream",
      "X-Oriel-User-Agent": this.options.userAgent,
    });
    if (this.oauth.token) headers.set("Authorization", `Bearer ${this.oauth.token}`);
    if (this.#sessionId) headers.set("Mcp-Session-Id", this.#sessionId);
    if (method !== "initialize") headers.set("Mcp-Protocol-Version", this.version);
    if (this.version !== modernVersion || !method) return headers;

    headers.set("Mcp-Method", method);
    const name = params.name ?? params.uri ?? params.taskId;
    if (name !== undefined) headers.set("Mcp-Name", encodeHeaderValue(name));
    const setParamHeaders = (schema: Schema | undefined, value: unknown): void => {
      if (!schema || value === undefined || value === null) return;
      if (schema["x-mcp-header"])
        headers.set(`Mcp-Param-${schema["x-mcp-header"]}`, encodeHeaderValue(value));
      for (const [key, property] of Object.entries(schema.properties ?? {}))
        setParamHeaders(property, (value as JsonObject)[key]);
    };
    if (method === "tools/call")
      setParamHeaders(this.findTool(name)?.inputSchema, params.arguments);
    return headers;
  }

  async #send(message: Message, listener: Listener = {}): Promise<JsonObject> {
    const entry = this.traffic.add("host → server", message);
    const isRequest = message.method !== undefined && message.id !== undefined;
    try {
      const response = await postJson("mcp", message, {
        headers: this.#buildHeaders(message),
        signal: listener.signal,
      }).catch((error) => {
        throw listener.signal?.aborted
          ? error
          : new UnreachableError("The oriel command has stopped.");
      });
      if (response.headers.has("X-Oriel-Unreachable"))
        throw new UnreachableError((await response.text()).trim());
      entry.setHttpStatus(response.status, response.headers.get("X-Oriel-Function"));
      if (message.method === "initialize") this.#sessionId = response.headers.get("Mcp-Session-Id");
      const rpcResponse = isRequest
        ? await this.#readResponse(response, message, listener)
        : undefined;
      entry.end(rpcResponse);
      if (rpcResponse?.error) throw new RpcError(rpcResponse.error.code, rpcResponse.error.message);
      return rpcResponse?.result ?? {};
    } catch (error) {
      if (!(error instanceof RpcError)) entry.fail(error);
      // Only the modern version treats a closed connection as a cancellation.
      if (listener.signal?.aborted && this.version !== modernVersion) {
        this.#sendWithoutResponse({
          jsonrpc: "2.0",
          method: "notifications/cancelled",
          params: { requestId: message.id },
        });
      }
      throw error;
    }
  }

  /** Sends a notification or a response. The traffic log records any failure. */
  #sendWithoutResponse(message: Message): void {
    this.#send(message).catch(() => {});
  }

  async #readResponse(response: Response, request: Message, listener: Listener): Promise<Message> {
    if (!response.headers.get("Content-Type")?.includes("text/event-stream")) {
      const body = await response.text();
      const rpcResponse = parseJson(body) as Message | undefined;
      const isAuthOrSessionError =
        [401, 403].includes(response.status) || (response.status === 404 && this.#sessionId);
      if (isAuthOrSessionError || rpcResponse?.jsonrpc !== "2.0")
        throw new HttpError(response, body);
      return rpcResponse;
    }
    for await (const message of readEvents<Message>(response)) {
      const { id, method, params = {} } = message;
      if (method === undefined) {
        if (id === request.id || message.error) return message;
        continue;
      }
      this.traffic.add("server → host", message);
      if (id === undefined) listener.onNotification?.(method, params);
      else {
        buildResponse(message, () => {
          if (method === "ping") return {};
          if (!listener.onRequest)
            throw new RpcError(-32601, `This host does not support ${method}.`);
          return listener.onRequest(method, params);
        }).then((rpcResponse) => this.#sendWithoutResponse(rpcResponse));
      }
    }
    throw new Error("The server closed the event stream before sending a response.");
  }
}

/** Encodes `value` as base64 if it is not a valid header value as it is. */
function encodeHeaderValue(value: unknown): string {
  const text = formatScalar(value);
  if (/^[!-~]([ -~]*[!-~])?$/.test(text) && !text.startsWith("=?base64?")) return text;
  return `=?base64?${new TextEncoder().encode(text).toBase64()}?=`;
}
