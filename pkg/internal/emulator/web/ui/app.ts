// Connects the page's components to the host's events.

import type { Host } from "../host/host";
import { isVisible } from "../mcp/types";
import { formatLink } from "../state/settings";
import { isSameJson } from "../util/json";
import { renderAccount } from "./account";
import { createCard } from "./cards";
import { Composer } from "./composer";
import {
  createAppIcon,
  createIcon,
  createSegmentedControl,
  getElement,
  h,
  setChildren,
} from "./dom";
import { renderHostPage } from "./host-page";
import { addEnlargeButtons, renderInspector } from "./inspector";
import { Matrix } from "./matrix";
import { ScrollAnchor } from "./scroll-anchor";
import { Sidebar } from "./sidebar";
import { markSelectedTurn, styleStage } from "./stage";
import { renderToolbar } from "./toolbar";
import { clearTrafficPanel, mountTrafficPanel } from "./traffic";
import { createTurnElement } from "./turn";

export function mountApp(host: Host): void {
  getElement("brand").prepend(createIcon("window"));
  getElement("welcome").prepend(createIcon("window"));
  addEnlargeButtons();
  mountTrafficPanel(host.traffic);
  renderAccount(host.oauth);
  host.oauth.on("change", () => renderAccount(host.oauth));
  host.on("link", () => renderSettings(host));
  host.on("settings", () => renderSettings(host));
  host.on("connection", (error) => renderConnection(host, error));

  host.on("signOut", clearTrafficPanel);

  const composer = new Composer(host);
  const sidebar = new Sidebar(host, composer);
  bindComposerAndSidebar(host, composer, sidebar);
  mountTurns(host, composer);
  mountLayouts(host);
  bindLocation(host, composer, sidebar);
}

function bindComposerAndSidebar(host: Host, composer: Composer, sidebar: Sidebar): void {
  const renderSidebar = (): void => sidebar.render();
  composer.on("change", renderSidebar);
  host.history.on("change", renderSidebar);
  for (const event of ["operations", "selection", "settings"] as const)
    host.on(event, renderSidebar);
  host.on("turn", ({ turn }) => turn.on("viewTools", renderSidebar));
  host.on("signOut", () => {
    composer.reset();
    sidebar.selectTab("tools");
  });
  host.on("connection", (error) => {
    if (error !== undefined) return;
    const current = composer.operation;
    const operation =
      (current && host.findOperation({ kind: current.kind, tool: current.name })) ??
      host.client.tools.find((tool) => isVisible(tool, "model"));
    // Rendering an unchanged form again would remove the focus from its fields.
    if (isSameJson(operation, current)) renderSidebar();
    else composer.show(operation);
  });
}

function mountLayouts(host: Host): void {
  const matrix = new Matrix(host);
  const renderMatrix = (): void => matrix.render();
  for (const event of ["link", "settings", "connection", "signOut"] as const) {
    host.on(event, () => renderHostPage(host));
    host.on(event, renderMatrix);
  }
  host.on("selection", renderMatrix);
  host.on("turn", ({ turn }) => turn.on("outcome", renderMatrix));
  host.oauth.on("change", renderMatrix);
}

function mountTurns(host: Host, composer: Composer): void {
  const scrollAnchor = new ScrollAnchor();
  const renderSelection = (): void => renderInspector(host.selected, host.profile);
  renderSelection();
  host.on("turn", (controller) => {
    const element = createTurnElement(controller, host, composer);
    getElement("turns").append(element);
    element.scrollIntoView({ block: "start" });
    const renderIfSelected = (): void => {
      if (controller === host.selected) renderSelection();
    };
    controller.turn.on("change", renderIfSelected);
    controller.turn.diagnoses.on("add", renderIfSelected);
    controller.turn.diagnoses.on("remove", renderIfSelected);
  });
  host.on("selection", () => {
    scrollAnchor.anchorTo(markSelectedTurn(host));
    renderSelection();
  });
  // This document observes a click inside a view only as a blur event.
  const selectFocusedTurn = (): void => {
    const focusedTurn = host.turns.find(({ container }) =>
      container.contains(document.activeElement),
    );
    if (focusedTurn) host.selectTurn(focusedTurn);
  };
  addEventListener("blur", () => setTimeout(selectFocusedTurn));
}

/** Synchronizes the URL fragment with the settings and the selected call, in both directions. */
function bindLocation(host: Host, composer: Composer, sidebar: Sidebar): void {
  const container = getElement("link");
  const updateUrl = (): void =>
    history.replaceState(null, "", formatLink(host.settings, host.selected?.turn.call));
  host.on("settings", updateUrl);
  host.on("selection", updateUrl);
  host.on("signOut", updateUrl);
  host.on("link", (errors) => {
    const card = createCard(
      "warning",
      "link",
      "This link is invalid",
      h("p", {}, errors.join(" ")),
    );
    setChildren(container, errors.length > 0 && card);
  });
  host.on("linkedCall", (call, tool, requiresConfirmation) => {
    const notice =
      "A link filled in this form. The tool is not marked read-only, so it requires your confirmation.";
    if (call.kind === "resource" || call.kind === "prompt") sidebar.selectTab(`${call.kind}s`);
    if (tool) composer.show(tool, call, requiresConfirmation ? notice : undefined);
    else
      setChildren(
        container,
        createCard(
          "warning",
          "link",
          `This server has no ${call.entrypoint ? `${call.entrypoint} entrypoint` : (call.kind ?? "tool")} named ${call.tool}`,
        ),
      );
  });
  addEventListener("hashchange", () => host.loadLink(location.hash));
  host.loadLink(location.hash);
}

function renderSettings(host: Host): void {
  const { settings } = host;
  styleStage(host);
  if (document.body.dataset.layout !== settings.layout) {
    const labels = { chat: "Chat", page: "Page", matrix: "Matrix" };
    const container = getElement("layouts");
    const hadFocus = container.contains(document.activeElement);
    document.body.dataset.layout = settings.layout;
    setChildren(
      container,
      createSegmentedControl("Layout", labels, settings.layout, (layout) =>
        host.updateSettings({ layout }),
      ),
    );
    if (hadFocus) container.querySelector<HTMLElement>('[aria-pressed="true"]')?.focus();
  }
  renderToolbar(settings, (changes) => host.updateSettings(changes));
}

function renderConnection(host: Host, error: string | undefined): void {
  const { server, version } = host.client;
  const isConnected = error === undefined;
  const name = server.title ?? server.name ?? "MCP server";
  document.title = `${name} · Oriel emulator`;
  getElement("server").dataset.state = isConnected ? "up" : "down";
  const versionTag =
    isConnected && h("i", { class: "tag", title: "The negotiated protocol version" }, version);
  setChildren(
    getElement("server"),
    server.icons && createAppIcon(server.icons, "window"),
    h("b", {}, name),
    h("span", {}, host.config.endpoint),
    versionTag,
  );

  const retryButton = h("button", { type: "button", onclick: () => host.connect() }, "Try again");
  const body = [h("p", {}, error), h("div", { class: "actions" }, retryButton)];
  setChildren(
    getElement("connection"),
    !isConnected && createCard("error", "alert", "Cannot connect to the server", body),
  );
}
