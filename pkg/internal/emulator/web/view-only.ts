// The page for Options.ViewOnly: the same host as main.ts, with only the views of its turns.

import { createAutomationApi } from "./automation";
import { Host } from "./host/host";
import { postJson } from "./mcp/http";
import { getElement, h } from "./ui/dom";
import { markSelectedTurn, styleStage } from "./ui/stage";
import { createModalElement } from "./ui/view-header";

async function main(): Promise<void> {
  const response = await postJson("config", {});
  const host = new Host(await response.json());
  host.on("link", () => styleStage(host));
  host.on("settings", () => styleStage(host));
  host.on("turn", (controller) => {
    const children = [controller.container, createModalElement(controller)];
    getElement("turns").append(h("article", { class: "turn" }, children));
  });
  // The browser does not render a frame that is outside the viewport.
  host.on("selection", () => markSelectedTurn(host)?.scrollIntoView());
  host.loadLink(location.hash);
  Object.assign(window, { oriel: createAutomationApi(host) });
}

main();
