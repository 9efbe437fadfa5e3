// The capabilities and context that a host sends to a view.

import type { DisplayMode, JsonObject, ViewHints } from "../mcp/types";
import { omitUndefined } from "../state/delivery";
import { getStyleVariables } from "../state/palette";
import type { Profile, ViewProfile } from "../state/profiles";
import { isMobile, type Settings } from "../state/settings";

export const maxStateBytes = 65_536;

/** A phone's notch and home indicator. style/chat.css shades the same bands. */
const phoneInsets = { top: 47, right: 0, bottom: 34, left: 0 };

const { timeZone } = Intl.DateTimeFormat().resolvedOptions();

export function buildHostCapabilities(
  profile: Profile,
  view: ViewProfile,
  { csp, permissions }: ViewHints,
): JsonObject {
  const buildModalities = (types: string[], extraTypes: string[] = []) =>
    types.length > 0 && !view.omitContentCapabilities
      ? Object.fromEntries([...types, ...extraTypes].map((type) => [type, {}]))
      : undefined;
  return omitUndefined({
    experimental: profile.openai ? { "openai/modelContext": {}, "openai/message": {} } : undefined,
    openLinks: {},
    serverTools: {},
    serverResources: {},
    logging: {},
    downloadFile: view.downloads ? {} : undefined,
    message: buildModalities(view.messageContent),
    updateModelContext: buildModalities(view.contextContent, ["structuredContent"]),
    viewState: view.viewState ? { maxBytes: maxStateBytes } : undefined,
    sandbox: JSON.parse(JSON.stringify({ csp, permissions })),
  });
}

export function buildHostContext(
  settings: Settings,
  profile: Profile,
  view: ViewProfile,
  displayMode: DisplayMode,
  container: HTMLElement,
) {
  const mobile = isMobile(settings);
  // The probed insets are those of a desktop window. The phone apps report zero.
  const inset = mobile && view.safeAreaInset ? 0 : view.safeAreaInset;
  const hostInsets =
    inset === undefined ? undefined : { top: inset, right: inset, bottom: inset, left: inset };
  return omitUndefined({
    theme: settings.theme,
    styles: view.omitStyles ? undefined : { variables: getStyleVariables(profile.family) },
    displayMode,
    availableDisplayModes: view.displayModes,
    containerDimensions: buildDimensions(view, displayMode, container),
    locale: settings.locale,
    timeZone,
    userAgent: view.hostName,
    platform: mobile ? "mobile" : view.platform,
    deviceCapabilities: { touch: mobile, hover: !mobile },
    safeAreaInsets: settings.safeArea ? phoneInsets : hostInsets,
  });
}

function buildDimensions(
  view: ViewProfile,
  displayMode: DisplayMode,
  { clientWidth, clientHeight }: HTMLElement,
): { width?: number; maxWidth?: number; height?: number; maxHeight?: number } {
  if (displayMode !== "inline") return { width: clientWidth, height: clientHeight };
  return {
    ...(view.flexibleWidth ? { maxWidth: clientWidth } : { width: clientWidth }),
    ...(view.initialHeight ? { height: view.initialHeight } : { maxHeight: view.maxHeight }),
  };
}

export type HostContext = ReturnType<typeof buildHostContext>;

/** Returns the fields of `next` that differ from `previous`, or undefined if none does. */
export function getChangedFields(previous: JsonObject, next: JsonObject): JsonObject | undefined {
  const changedEntries = Object.entries(next).filter(
    ([key, value]) => JSON.stringify(value) !== JSON.stringify(previous[key]),
  );
  return changedEntries.length > 0 ? Object.fromEntries(changedEntries) : undefined;
}
