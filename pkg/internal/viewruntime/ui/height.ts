// The height that an inline view may use.

import { requestDisplayMode } from "../actions";
import { host } from "../notifications";

/** Claude's directory rejects an inline view that is higher. */
const maxInlineHeight = 500;

/** The view's padding and border, above and below. */
const viewPadding = 34;

export const isFullscreen = (): boolean => host.get().displayMode === "fullscreen";

export const canEnterFullscreen = (): boolean =>
  !isFullscreen() &&
  ORIEL_DISPLAY_MODES.includes("fullscreen") &&
  !!host.get().availableDisplayModes?.includes("fullscreen");

/** Requests full screen, and resolves to whether the host granted it. */
export const enterFullscreen = (): Promise<boolean> =>
  requestDisplayMode("fullscreen").then(
    (mode) => mode === "fullscreen",
    () => false,
  );

/** Returns the pixels by which the content may grow, which is negative if it is too high. */
export const getSpareHeight = (): number => {
  const { containerDimensions: limits, safeAreaInsets: insets } = host.get();
  const limit = isFullscreen()
    ? innerHeight
    : Math.min(maxInlineHeight, limits?.maxHeight ?? limits?.height ?? maxInlineHeight);
  const content = document.querySelector<HTMLElement>(".o-content") ?? document.body;
  return limit - content.offsetHeight - viewPadding - (insets ? insets.top + insets.bottom : 0);
};
