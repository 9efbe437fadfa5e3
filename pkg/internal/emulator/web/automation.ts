// window.oriel: the API through which the Go package driver controls the page.
// It throws strings, which Go receives without a stack trace.

import type { Host } from "./host/host";
import type { View } from "./host/view";
import { getContentBlocks, type JsonObject, type ToolResult } from "./mcp/types";
import { formatModelInput } from "./state/delivery";
import { isDeepLinkPath } from "./state/entrypoints";
import { parseLink, type Settings } from "./state/settings";
import { sleep } from "./util/async";

const viewIdleTimeoutMs = 10_000;
/** A view that sends messages in this many intervals is polling, and never becomes idle. */
const maxActiveIntervalCount = 20;

export function createAutomationApi(host: Host) {
  async function waitUntilConnected(): Promise<void> {
    let error: string | undefined | false = false;
    while (error === false) {
      // host.connected does not resolve until the user completes the OAuth flow.
      if (host.oauth.pending)
        throw "the server requires authentication: pass the emulator an Authorization header";
      error = await Promise.race([host.connected, sleep(50).then(() => false as const)]);
    }
    if (error) throw error;
  }

  return {
    /** Makes the call in `link` as a user-initiated call. */
    async startCall(link: string): Promise<void> {
      const { call } = parseValidLink(link);
      if (!call) return;
      await waitUntilConnected();
      if (host.startTurn(call, true)) return;
      if (call.entrypoint && host.client.findTool(call.tool))
        throw `${call.tool} has no ${call.entrypoint} entrypoint in ${host.profile.label}`;
      throw `the server has no tool named ${call.tool}; it has ${host.client.tools.map(({ name }) => name).join(", ")}`;
    },

    async applySettings(link: string): Promise<void> {
      const changes = Object.entries(parseValidLink(link).settings).filter(
        ([name, value]) => String(value) !== String(host.settings[name as keyof Settings]),
      );
      host.updateSettings(Object.fromEntries(changes));
      await waitUntilConnected();
    },

    async reloadView(): Promise<void> {
      await host.selected?.refresh(true);
    },

    async callViewTool(name: string, args: JsonObject | null): Promise<ToolResult> {
      const { turn, view } = host.selected ?? {};
      if (!host.profile.view?.viewTools) throw `${host.profile.label} does not call a view's tools`;
      const names = turn?.viewTools.map((tool) => tool.name) ?? [];
      if (!view || !names.includes(name))
        throw `the view has no tool named ${name}; it has ${names.join(", ") || "none"}`;
      return view.callTool(name, args ?? {});
    },

    /** Follows a deep link: a path within the global entrypoint, or a URL that a tool claims. */
    followLink(url: string): void {
      const { turn, view } = host.selected ?? {};
      if (!host.profile.openai) throw `${host.profile.label} has no deep links`;
      if (!isDeepLinkPath(url)) {
        if (!host.openLink(url)) throw `no entrypoint's pattern matches ${url}`;
      } else if (view && turn?.call.entrypoint === "global") view.navigate(url);
      else throw "the view was not opened through a global entrypoint";
    },

    /** Resolves to true if the call has completed and its view is idle, or throws the reason. */
    async checkIdle(): Promise<boolean> {
      const controller = host.selected;
      if (host.oauth.pending) throw "the server requires authentication";
      if (!controller) return true;
      await controller.mounted;
      const { turn, view } = controller;
      if (turn.status === "running")
        throw turn.pendingElicitationCount > 0
          ? "an elicitation request is pending"
          : "the call is running";
      if (!view) return true;
      if (!view.monitor.hasFinishedLoading) throw "the view is loading";
      await waitUntilViewIdle(view);
      return true;
    },

    async getReport(): Promise<JsonObject> {
      const controller = host.selected;
      // This round trip flushes the messages that the view has already posted.
      await controller?.view?.monitor.isBusy();
      const { turn, view } = controller ?? {};
      return {
        ...turn?.activity,
        protocol: host.client.version,
        diagnoses: turn?.diagnoses.list,
        result: turn?.result,
        failure: turn?.failure,
        size: turn?.delivery?.size,
        modelText: turn?.delivery && formatModelInput(turn.delivery.model),
        modelContext: turn?.getModelContext(host.profile).map(formatModelInput).join("\n"),
        modelContextImages: turn
          ?.getModelContext(host.profile)
          .flatMap(({ content }) => getContentBlocks(content))
          .filter(({ type }) => type === "image"),
        viewTools: turn?.viewTools.map(({ name }) => name),
        state: turn?.viewState ?? undefined,
        hasView: view !== undefined,
        height: view?.height.reported,
        displayMode: view?.mode,
        signInUrl: host.oauth.pending?.url,
      };
    },
  };
}

function parseValidLink(link: string): ReturnType<typeof parseLink> {
  const parsedLink = parseLink(link);
  if (parsedLink.errors.length > 0) throw parsedLink.errors.join(" ");
  return parsedLink;
}

async function waitUntilViewIdle({ channel, monitor }: View): Promise<void> {
  const deadline = Date.now() + viewIdleTimeoutMs;
  let activeIntervalCount = 0;
  while (Date.now() < deadline && activeIntervalCount < maxActiveIntervalCount) {
    const previousMessageCount = channel.receivedCount;
    const wasBusy = await monitor.isBusy();
    await sleep(100);
    const isBusy = await monitor.isBusy();
    if (channel.receivedCount !== previousMessageCount) activeIntervalCount++;
    else if (!wasBusy && !isBusy) return;
  }
}
