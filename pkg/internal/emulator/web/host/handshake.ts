// The messages of a view's handshake, and of the tool input that follows it.

import { isJsonObject, type JsonObject } from "../mcp/types";
import { omitUndefined } from "../state/delivery";
import { buildHostCapabilities, type HostContext } from "./context";
import type { ViewOwner } from "./environment";
import type { ViewSource } from "./view-source";

/** Describes what is wrong with the params of ui/initialize, if anything is. */
export function validateInitialize(params: JsonObject): string | undefined {
  const { name, version } = isJsonObject(params.appInfo) ? params.appInfo : ({} as JsonObject);
  const missingFields = [
    typeof params.protocolVersion !== "string" && "protocolVersion",
    (typeof name !== "string" || typeof version !== "string") && "appInfo: {name, version}",
    !isJsonObject(params.appCapabilities) && "appCapabilities",
  ].filter(Boolean);
  if (missingFields.length === 0) return undefined;
  return `Its ui/initialize is missing ${missingFields.join(" and ")}.`;
}

/** Describes what is wrong with a message that is not JSON-RPC, if it is meant for the host. */
export function describeMalformedMessage(data: unknown): string | undefined {
  if (!String(isJsonObject(data) ? data.method : data).includes("ui/")) return undefined;
  return isJsonObject(data)
    ? 'It posted a message without jsonrpc: "2.0".'
    : "It posted a string, and hosts read only objects.";
}

export function buildInitializeResult(
  { turn, environment: { profile } }: ViewOwner,
  { viewProfile, hints }: ViewSource,
  context: HostContext,
): JsonObject {
  return {
    protocolVersion: "2026-01-26",
    hostInfo: { name: viewProfile.hostName, version: "1" },
    hostCapabilities: buildHostCapabilities(profile, viewProfile, hints),
    hostContext: omitUndefined({
      ...context,
      toolInfo: viewProfile.toolInfo ? { tool: turn.tool } : undefined,
      viewState: viewProfile.viewState ? turn.viewState : undefined,
      "openai/modelContext": profile.openai ? turn.modelContext : undefined,
    }),
  };
}

/** Returns `args` as a model streams them: one more each time, with half of it if it is a string. */
export function listPartialArguments(args: JsonObject): JsonObject[] {
  const entries = Object.entries(args);
  return entries.map(([name, value], index) => ({
    ...Object.fromEntries(entries.slice(0, index)),
    [name]: typeof value === "string" ? value.slice(0, value.length / 2) : value,
  }));
}
