// The sandbox's outer iframe, and the message channel to it.

import { isJsonObject, type JsonObject } from "../mcp/types";
import type { ProbeConfig } from "../sandbox/signals";
import { waitForCallback } from "../util/async";
import { buildPolicy } from "./csp";
import type { Config } from "./environment";
import type { Position } from "./sourcemap";
import type { ViewSource } from "./view-source";

/** The flags that the specification requires. */
const requiredSandboxFlags = ["allow-scripts", "allow-same-origin"];
const permissionFeatures = {
  camera: "camera",
  microphone: "microphone",
  geolocation: "geolocation",
  clipboardWrite: "clipboard-write",
};

/** Deletes what views stored in the sandbox's origin. */
export function clearSandboxStorage(config: Config): Promise<void> {
  const query = { host: location.origin, policy: buildPolicy(undefined), clear: "true" };
  const element = document.createElement("iframe");
  element.hidden = true;
  element.src = `${config.sandbox}?${new URLSearchParams(query)}`;
  document.body.append(element);
  return waitForCallback(AbortSignal.timeout(10_000), (resolve) =>
    addEventListener("message", ({ source }) => source === element.contentWindow && resolve()),
  ).finally(() => element.remove());
}

export class Frame {
  readonly element: HTMLIFrameElement;
  readonly #origin: string;
  readonly #probeLineCount: number;
  readonly #closeController = new AbortController();
  #theme = "";
  #ready = false;

  constructor(
    config: Config,
    { html, hints, viewProfile }: ViewSource,
    probe: ProbeConfig,
    onMessage: (data: unknown) => void,
  ) {
    const url = new URL(config.sandbox);
    url.search = String(
      new URLSearchParams({
        host: location.origin,
        policy: buildPolicy(hints.csp, viewProfile.cspSources),
      }),
    );
    this.#origin = url.origin;
    const sandbox = [...requiredSandboxFlags, ...viewProfile.sandboxFlags].join(" ");
    const allow = Object.entries(permissionFeatures)
      .flatMap(([name, feature]) => (hints.permissions?.[name] ? [feature] : []))
      .join("; ");
    this.element = document.createElement("iframe");
    Object.assign(this.element, { title: "Sandbox", sandbox, allow, src: url.href });

    // Placed before the doctype, the probe runs first for any markup. A srcdoc document never
    // uses quirks mode.
    const attribute = JSON.stringify(probe).replaceAll("&", "&amp;").replaceAll('"', "&quot;");
    const prefix = `<script data-config="${attribute}">${config.probe}</script>\n`;
    this.#probeLineCount = prefix.split("\n").length - 1;

    const handleMessage = ({ source, origin, data }: MessageEvent): void => {
      if (source !== this.element.contentWindow || origin !== this.#origin) return;
      if (this.#ready) onMessage(data);
      else if (isJsonObject(data) && data.method === "ui/notifications/sandbox-proxy-ready") {
        this.#ready = true;
        const { csp, permissions } = hints;
        this.#notifyProxy("theme", { theme: this.#theme });
        this.#notifyProxy("resource-ready", {
          html: prefix + html,
          sandbox,
          allow,
          csp,
          permissions,
        });
      }
    };
    addEventListener("message", handleMessage, { signal: this.#closeController.signal });
  }

  /** Aborts when the frame is closed. */
  get signal(): AbortSignal {
    return this.#closeController.signal;
  }

  postMessage(data: unknown): void {
    if (this.#ready) this.element.contentWindow?.postMessage(data, this.#origin);
  }

  setTheme(theme: string): void {
    if (theme === this.#theme) return;
    this.#theme = theme;
    this.#notifyProxy("theme", { theme });
  }

  /** Returns the positions in the view's HTML that occur in `stack`. */
  parseStackPositions(stack: string): Position[] {
    return [...stack.matchAll(/about:srcdoc[^\s:]*:(\d+):(\d+)/g)]
      .map(([, line, column]): Position => [Number(line) - this.#probeLineCount, Number(column)])
      .filter(([line]) => line > 0);
  }

  close(): void {
    this.#closeController.abort();
    this.element.remove();
  }

  #notifyProxy(name: string, params: JsonObject): void {
    this.postMessage({ jsonrpc: "2.0", method: `ui/notifications/sandbox-${name}`, params });
  }
}
