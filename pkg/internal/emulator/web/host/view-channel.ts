// The JSON-RPC connection between the host and one view, in both directions.

import type { TrafficLog } from "../mcp/traffic";
import { buildResponse, type JsonObject, type Message, RpcError } from "../mcp/types";
import { waitForCallback } from "../util/async";
import type { Frame } from "./frame";

/** A request or notification from the view. `isOpenAI` is true if window.openai sent it. */
export interface ViewMessage {
  method: string;
  params: JsonObject;
  isOpenAI: boolean;
}

interface Handlers {
  /** `signal` aborts when the view cancels the request, or is closed. */
  onRequest(request: ViewMessage, signal: AbortSignal): Promise<JsonObject> | JsonObject;
  onNotification(notification: ViewMessage): void;
}

export class ViewChannel {
  /** The number of requests and notifications that the view has sent. */
  receivedCount = 0;
  readonly #responseCallbacks = new Map<unknown, (response: Message) => void>();
  readonly #incomingRequests = new Map<unknown, AbortController>();
  #lastId = 0;

  constructor(
    private readonly frame: Frame,
    private readonly traffic: TrafficLog,
    private readonly handlers: Handlers,
  ) {}

  get pendingRequestCount(): number {
    return this.#responseCallbacks.size + this.#incomingRequests.size;
  }

  notify(method: string, params: JsonObject): void {
    const message: Message = { jsonrpc: "2.0", method, params };
    this.traffic.add("host → view", message);
    this.frame.postMessage(message);
  }

  async request(method: string, params: JsonObject, timeoutMs = 30_000): Promise<JsonObject> {
    const request: Message = { jsonrpc: "2.0", id: `host-${++this.#lastId}`, method, params };
    const entry = this.traffic.add("host → view", request);
    const signal = AbortSignal.any([AbortSignal.timeout(timeoutMs), this.frame.signal]);
    const response = await waitForCallback<Message>(signal, (resolve) => {
      this.#responseCallbacks.set(request.id, resolve);
      this.frame.postMessage(request);
    })
      .catch(() => {
        const error = new Error(`The view did not respond to ${method}.`);
        entry.fail(error);
        throw error;
      })
      .finally(() => this.#responseCallbacks.delete(request.id));
    entry.end(response);
    if (response.error) throw new RpcError(response.error.code, response.error.message);
    return response.result ?? {};
  }

  async handleMessage(message: Message, isOpenAI: boolean): Promise<void> {
    const { id, method } = message;
    const params = message.params ?? {};
    if (typeof method !== "string") return this.#responseCallbacks.get(id)?.(message);
    this.receivedCount++;
    const entry = this.traffic.add("view → host", message);
    if (method === "notifications/cancelled")
      return this.#incomingRequests.get(params.requestId)?.abort();
    if (id === undefined) return this.handlers.onNotification({ method, params, isOpenAI });

    const controller = new AbortController();
    // The IDs of window.openai may equal those of the view's own requests.
    const key = isOpenAI ? controller : id;
    this.#incomingRequests.set(key, controller);
    const signal = AbortSignal.any([controller.signal, this.frame.signal]);
    const response = await buildResponse(message, () =>
      method === "ping" ? {} : this.handlers.onRequest({ method, params, isOpenAI }, signal),
    );
    this.#incomingRequests.delete(key);
    entry.end(response);
    if (!controller.signal.aborted)
      this.frame.postMessage(isOpenAI ? { probe: "openai", message: response } : response);
  }
}
