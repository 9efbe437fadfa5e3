// The host's side of one running view: its phase, its display mode, and what it has been sent.

import {
  type DisplayMode,
  getErrorMessage,
  isJsonObject,
  type JsonObject,
  type Message,
  RpcError,
  type Tool,
  type ToolResult,
} from "../mcp/types";
import type { FromProbe } from "../sandbox/signals";
import { sleep } from "../util/async";
import { toPlainJson } from "../util/json";
import { buildHostContext, getChangedFields, type HostContext } from "./context";
import * as diagnose from "./diagnoses";
import type { ViewOwner } from "./environment";
import { Frame } from "./frame";
import {
  buildInitializeResult,
  describeMalformedMessage,
  listPartialArguments,
  validateInitialize,
} from "./handshake";
import { HeightTracker } from "./height";
import { type Phase, ViewMonitor } from "./monitor";
import { buildOpenAIGlobals } from "./openai";
import { handleViewRequest } from "./requests";
import { ViewChannel, type ViewMessage } from "./view-channel";
import type { ViewSource } from "./view-source";

/** Uses the envelope of Oriel's runtime, so that the view's migration function receives it. */
const staleState = { version: 0, at: 1, value: { savedBy: "an older build" } };

export class View {
  phase: Phase = "loading";
  mode: DisplayMode = "inline";
  hasSentOutcome = false;
  /** The URL patterns of the links that the view asked to receive while it is open. */
  reusePatterns: string[] = [];
  readonly height: HeightTracker;
  readonly monitor: ViewMonitor;
  readonly channel: ViewChannel;
  readonly #frame: Frame;
  #capabilities: JsonObject = {};
  #hasSentInput = false;
  /** The values last sent to the view, so that only changes are sent. */
  #sentContext: JsonObject = {};
  #sentGlobals: JsonObject;

  /** `container` clips the iframe. `modalParams` is defined for a view in a modal. */
  constructor(
    readonly owner: ViewOwner,
    readonly source: ViewSource,
    readonly container: HTMLElement,
    private readonly modalParams?: JsonObject,
  ) {
    const { turn, environment } = owner;
    const { config, profile, settings, traffic } = environment;
    this.height = new HeightTracker(container, source.viewProfile, () =>
      turn.diagnoses.add(diagnose.heightFeedbackLoop()),
    );
    container.dataset.mode = "inline";
    container.dataset.phase = "loading";
    const injectStaleState = settings.faults.includes("stale-state");
    if (injectStaleState)
      turn.viewState = profile.openai ? { privateContent: staleState } : staleState;
    this.#sentGlobals = this.#buildGlobals(this.#buildContext());
    const probe = {
      openai: profile.openai ? { ...this.#sentGlobals, widgetState: turn.viewState } : undefined,
      missingMethods: source.viewProfile.missingOpenAIMethods ?? [],
      measure: source.skybridge,
      staleState: injectStaleState ? JSON.stringify(staleState) : undefined,
    };
    this.#frame = new Frame(config, source, probe, (data) => this.#dispatchMessage(data));
    this.monitor = new ViewMonitor(this, this.#frame);
    this.channel = new ViewChannel(this.#frame, traffic, {
      onRequest: (request, signal) => this.#handleRequest(request, signal),
      onNotification: (notification) => this.#handleNotification(notification),
    });
    container.append(this.#frame.element);
    const resizeObserver = new ResizeObserver(() => this.sync());
    resizeObserver.observe(container);
    this.#frame.signal.addEventListener("abort", () => resizeObserver.disconnect());
  }

  /** Sends the view any context changes and the call's outcome, if not yet sent. */
  sync(): void {
    const { profile, settings } = this.owner.environment;
    this.#frame.setTheme(settings.theme);
    if (this.phase !== "ready") return;
    const context = this.#buildContext();
    const globals = this.#buildGlobals(context);
    const changedContext = getChangedFields(this.#sentContext, context);
    const changedGlobals = profile.openai && getChangedFields(this.#sentGlobals, globals);
    this.#sentContext = context;
    this.#sentGlobals = globals;
    if (changedContext) this.notify("ui/notifications/host-context-changed", changedContext);
    if (changedGlobals) this.setGlobals(changedGlobals);

    const { delivery, failure } = this.owner.turn;
    if (!this.#hasSentInput || this.hasSentOutcome || !(delivery || failure)) return;
    this.hasSentOutcome = true;
    if (delivery) this.notify("ui/notifications/tool-result", { ...delivery.view });
    else this.notify("ui/notifications/tool-cancelled", { reason: failure });
    this.monitor.checkClipping();
    this.monitor.checkHeight();
  }

  /** Switches to `mode` if the host and the view both support it. Returns the current mode. */
  setMode(mode: DisplayMode): DisplayMode {
    const declaredModes =
      this.source.hints.availableDisplayModes ?? this.#capabilities.availableDisplayModes;
    const isDeclared = !Array.isArray(declaredModes) || declaredModes.includes(mode);
    const isSupported = this.source.viewProfile.displayModes.includes(mode) && !this.modalParams;
    if (mode === "inline" || (isDeclared && isSupported)) this.#applyMode(mode);
    return this.mode;
  }

  notify(method: string, params: JsonObject): void {
    if (!this.source.skybridge) this.channel.notify(method, params);
  }

  /** Updates properties of window.openai. */
  setGlobals(globals: JsonObject): void {
    this.#frame.postMessage({ probe: "globals", globals });
  }

  /** Follows a deep link to `path` within a global entrypoint. */
  navigate(path: string): void {
    this.owner.turn.call.path = path;
    // Every platform sends the context change, and phones send only that.
    if (this.source.viewProfile.platform !== "mobile")
      this.notify("openai/notifications/navigate", { url: path });
    this.sync();
  }

  /** Calls a tool that the view provides. A failure is returned as an error result. */
  async callTool(name: string, args: JsonObject): Promise<ToolResult> {
    const result: ToolResult = await this.channel
      .request("tools/call", { name, arguments: toPlainJson(args) })
      .catch((error) => ({
        isError: true,
        content: [{ type: "text", text: getErrorMessage(error) }],
      }));
    this.owner.turn.addViewToolCall({ name, args, result });
    return result;
  }

  /** Removes the view. With `sendTeardown`, it first gets the host's notice, if the host has one. */
  async close(sendTeardown = true): Promise<void> {
    const { viewProfile, skybridge } = this.source;
    if (sendTeardown && this.phase === "ready" && viewProfile.teardown && !skybridge) {
      // The view is removed even if it does not respond. The traffic log shows the error.
      await this.channel.request("ui/resource-teardown", {}, 300).catch(() => {});
    }
    this.#frame.close();
  }

  #applyMode(mode: DisplayMode): void {
    this.mode = mode;
    this.container.dataset.mode = mode;
    this.sync();
  }

  #applyInitialMode(): void {
    const { profile, settings } = this.owner.environment;
    // ChatGPT opens every entrypoint in full screen, whatever the view declares.
    if (profile.openai && this.owner.turn.call.entrypoint && !this.modalParams)
      this.#applyMode("fullscreen");
    else if (settings.mode !== "inline") this.setMode(settings.mode);
    else this.setMode(this.source.hints.preferredDisplayMode ?? "inline");
  }

  #buildContext(): HostContext {
    const { profile, settings } = this.owner.environment;
    const { entrypoint, path = "/" } = this.owner.turn.call;
    return {
      ...buildHostContext(settings, profile, this.source.viewProfile, this.mode, this.container),
      ...(profile.openai && entrypoint === "global" && { "openai/deepLink": { url: path } }),
    };
  }

  #buildGlobals(context: HostContext): JsonObject {
    return buildOpenAIGlobals(context, this.source.viewProfile, this.owner.turn, this.modalParams);
  }

  #dispatchMessage(data: unknown): void {
    if (isJsonObject(data) && data.probe) {
      this.#handleProbeSignal(data as unknown as FromProbe);
    } else if (isJsonObject(data) && data.jsonrpc === "2.0") {
      this.channel.handleMessage(data as unknown as Message, false);
    } else if (this.phase !== "ready") {
      const cause = describeMalformedMessage(data);
      if (cause) this.monitor.setLoadDiagnosis(diagnose.invalidHandshake(cause));
    }
  }

  #handleProbeSignal(signal: FromProbe): void {
    const { turn } = this.owner;
    switch (signal.probe) {
      case "openai":
        this.channel.handleMessage(signal.message, true);
        break;
      case "console":
        turn.addLog("view", signal.level, signal.text);
        break;
      case "title":
        if (!this.modalParams) turn.updateHeader({ title: String(signal.title) });
        break;
      case "loaded":
        if (this.source.skybridge) {
          this.#applyInitialMode();
          this.#completeHandshake();
        } else this.monitor.checkHandshake();
        break;
      default:
        this.monitor.handleSignal(signal);
    }
  }

  #handleRequest(
    { method, params, isOpenAI }: ViewMessage,
    signal: AbortSignal,
  ): Promise<JsonObject> | JsonObject {
    if (method === "ui/initialize") return this.#handleInitialize(params);
    if (this.phase !== "ready" && !isOpenAI)
      this.owner.turn.diagnoses.add(diagnose.earlyRequest(method));
    return handleViewRequest(this, method, params, signal);
  }

  #handleNotification({ method, params, isOpenAI }: ViewMessage): void {
    switch (method) {
      case "ui/notifications/initialized":
        if (this.phase === "initializing") this.#completeHandshake();
        else if (this.phase === "loading" && !this.monitor.loadDiagnosis) {
          const cause = "It sent ui/notifications/initialized without a successful ui/initialize.";
          this.monitor.setLoadDiagnosis(diagnose.invalidHandshake(cause));
        }
        break;
      case "ui/notifications/size-changed":
        if (this.mode !== "inline" || !Number.isFinite(params.height)) break;
        this.height.report(Math.ceil(params.height as number));
        if (this.phase === "ready" && this.height.hasContent) this.monitor.clearLoadDiagnosis();
        break;
      case "ui/notifications/request-teardown":
        // The draft lets a host ignore this notification.
        if (isOpenAI || this.source.viewProfile.requestTeardown) this.owner.dismissView(this);
        break;
      case "notifications/tools/list_changed":
        if (this.phase === "ready") this.#listTools();
        break;
      case "notifications/message":
        this.owner.turn.addLog("view", params.level, params.data);
        break;
    }
  }

  async #listTools(): Promise<void> {
    if (!this.#capabilities.tools || !this.source.viewProfile.viewTools) return;
    // Some views declare the capability and have no handler. The traffic log shows the error.
    const result = await this.channel.request("tools/list", {}, 5000).catch(() => undefined);
    if (Array.isArray(result?.tools)) this.owner.turn.setViewTools(result.tools as Tool[]);
  }

  #handleInitialize(params: JsonObject): JsonObject {
    const cause = validateInitialize(params);
    if (cause) {
      this.monitor.setLoadDiagnosis(diagnose.invalidHandshake(cause));
      throw new RpcError(-32602, cause);
    }
    // A view that reloads itself repeats the handshake, and needs the input and outcome again.
    this.phase = "initializing";
    this.#hasSentInput = false;
    this.hasSentOutcome = false;
    this.#capabilities = params.appCapabilities as JsonObject;
    this.#applyInitialMode();
    const context = this.#buildContext();
    this.#sentContext = context;
    return buildInitializeResult(this.owner, this.source, context);
  }

  async #completeHandshake(): Promise<void> {
    this.phase = "ready";
    this.container.dataset.phase = "ready";
    this.monitor.clearLoadDiagnosis();
    const args = toPlainJson(this.owner.turn.call.args);
    if (this.owner.environment.settings.partialInput) {
      for (const partialArguments of listPartialArguments(args)) {
        this.notify("ui/notifications/tool-input-partial", { arguments: partialArguments });
        await sleep(300);
      }
    }
    this.notify("ui/notifications/tool-input", { arguments: args });
    this.#hasSentInput = true;
    this.sync();
    this.#listTools();
  }
}
