// Reads a view's resource, and validates it for a host profile.

import type { Client } from "../mcp/client";
import {
  type Csp,
  type DisplayMode,
  getErrorMessage,
  getResourceBytes,
  isJsonObject,
  type JsonObject,
  type Resource,
  type ViewHints,
  viewMimeType,
} from "../mcp/types";
import type { Diagnosis } from "../state/diagnoses";
import type { Profile, ViewProfile } from "../state/profiles";
import { domainLists, isOrigin, isValidSource } from "./csp";
import * as diagnose from "./diagnoses";

/** A view's resource as one host interprets it. `html` is absent if the host rejects it. */
export interface ViewSource {
  html?: string;
  hints: ViewHints;
  /** ChatGPT's older format, which has no handshake. */
  skybridge: boolean;
  viewProfile: ViewProfile;
  /** The origin at which the real host would run the view. */
  origin: string;
  diagnoses: Diagnosis[];
}

export async function readView(
  client: Client,
  profile: Profile,
  viewProfile: ViewProfile,
  uri: string,
  endpoint: string,
): Promise<ViewSource> {
  const rejectView = (diagnosis: Diagnosis): ViewSource => ({
    hints: {},
    skybridge: false,
    viewProfile,
    origin: "",
    diagnoses: [diagnosis],
  });
  let resource: Resource | undefined;
  let html: string;
  try {
    if (!uri.startsWith("ui://")) throw new Error("a view's URI must start with ui://");
    [resource] = (await client.request("resources/read", { uri })).contents as Resource[];
    if (!resource) throw new Error("the response has no contents");
    html = new TextDecoder().decode(getResourceBytes(resource));
  } catch (error) {
    return rejectView(
      diagnose.failedRequest(error) ?? diagnose.unreadableView(uri, getErrorMessage(error)),
    );
  }
  const skybridge = profile.openai === true && resource.mimeType === "text/html+skybridge";
  if (resource.mimeType !== viewMimeType && !skybridge)
    return rejectView(diagnose.invalidMimeType(resource.mimeType));

  // The listing's hints apply when the content has none, and a server need not list its views.
  const listedResources = resource._meta?.ui
    ? []
    : await client.list<Resource>("resources").catch(() => []);
  const meta = { ...listedResources.find((entry) => entry.uri === uri)?._meta, ...resource._meta };
  const hints = resolveHints(meta, profile, viewProfile);

  let origin = "https://view.host.example";
  if (viewProfile.hashedDomain) {
    const digest = new Uint8Array(
      await crypto.subtle.digest("SHA-256", new TextEncoder().encode(endpoint)),
    );
    const domain = `${digest.slice(0, 16).toHex()}.claudemcpcontent.com`;
    if (hints.domain && hints.domain !== domain)
      return rejectView(
        diagnose.invalidDomain(hints.domain, `${domain}, from the hash of ${endpoint}`),
      );
    origin = `https://${domain}`;
  } else if (profile.openai) {
    const domain = (meta["openai/widgetDomain"] as string | undefined) ?? hints.domain;
    if (domain && !isOrigin(domain))
      return rejectView(
        diagnose.invalidDomain(domain, "an origin such as https://app.example.com"),
      );
    const label = URL.parse(domain ?? "")?.hostname.replaceAll(".", "-");
    origin = `https://${label ? `${label}.` : ""}web-sandbox.oaiusercontent.com`;
  }
  const diagnoses = domainLists.flatMap((list) =>
    [hints.csp?.[list] ?? []]
      .flat()
      .filter((entry) => !isValidSource(entry))
      .map((entry) => diagnose.invalidCspEntry(list, entry)),
  );
  return { html, hints, skybridge, viewProfile, origin, diagnoses };
}

/** Returns the hints in a resource's `_meta` that the host applies. */
function resolveHints(
  meta: NonNullable<Resource["_meta"]>,
  profile: Profile,
  view: ViewProfile,
): ViewHints {
  const { availableDisplayModes, preferredDisplayMode, ...stableHints } = meta.ui ?? {};
  const hints: ViewHints = {
    ...(profile.openai && getOpenAIHints(meta)),
    ...(view.resourceDisplayModes && { availableDisplayModes, preferredDisplayMode }),
    ...stableHints,
  };
  if (hints.csp && !view.nestedFrames) hints.csp = { ...hints.csp, frameDomains: [] };
  if (hints.csp && !view.baseUri) hints.csp = { ...hints.csp, baseUriDomains: [] };
  hints.permissions &&= Object.fromEntries(
    Object.entries(hints.permissions).filter(([name]) => view.permissions.includes(name)),
  );
  return hints;
}

function getOpenAIHints(meta: JsonObject): ViewHints {
  const lists = meta["openai/widgetCSP"] as Record<string, string[]> | undefined;
  const csp: Csp | undefined = lists && {
    connectDomains: lists.connect_domains,
    resourceDomains: lists.resource_domains,
    frameDomains: lists.frame_domains,
  };
  const hints = { csp, prefersBorder: meta["openai/widgetPrefersBorder"] === true };
  const ui = meta["openai/ui"];
  if (!isJsonObject(ui)) return hints;
  // Once openai/ui is present, full screen is the default of a view that allows it.
  return {
    ...hints,
    availableDisplayModes: ui.availableDisplayModes as DisplayMode[] | undefined,
    preferredDisplayMode: (ui.preferredDisplayMode as DisplayMode | undefined) ?? "fullscreen",
  };
}
