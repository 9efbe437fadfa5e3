import type { Host } from "../host/host";
import { getStyleVariables } from "../state/palette";
import { getViewWidth, isMobile } from "../state/settings";
import { getElement } from "./dom";

/** Applies the host's theme, colours and view width to the element that contains the turns. */
export function styleStage({ settings, profile }: Host): void {
  const stage = getElement("stage");
  document.documentElement.dataset.theme = settings.theme;
  for (const [name, value] of Object.entries(getStyleVariables(profile.family)))
    stage.style.setProperty(name, value);
  stage.style.setProperty("--width", `${getViewWidth(settings)}px`);
  stage.classList.toggle("phone", isMobile(settings));
  stage.classList.toggle("safe-area", settings.safeArea);
}

/** Moves the class "selected" to the selected turn's element, and returns that element. */
export function markSelectedTurn(host: Host): HTMLElement | undefined {
  const element = host.selected?.container.closest<HTMLElement>(".turn") ?? undefined;
  document.querySelector(".turn.selected")?.classList.remove("selected");
  element?.classList.add("selected");
  return element;
}
