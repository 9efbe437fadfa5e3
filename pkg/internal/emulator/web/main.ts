// The emulator's page. Each directory imports only from those listed after it:
//
//   ui       renders state, and passes user actions to the host
//   host     the host's behaviour: the connection, turns, views and their diagnoses
//   state    settings, profiles, history and the state of a turn
//   sandbox  the scripts that run in the sandbox's two frames
//   mcp      the MCP client, OAuth and the traffic log
//   util     events, promises and exact JSON

import { createAutomationApi } from "./automation";
import { watchBuilds } from "./host/builds";
import { Host } from "./host/host";
import { postJson } from "./mcp/http";
import { mountApp } from "./ui/app";
import { renderBuilds } from "./ui/builds";

async function main(): Promise<void> {
  const response = await postJson("config", {});
  const host = new Host(await response.json());
  mountApp(host);
  watchBuilds(renderBuilds, () => host.connect());
  Object.assign(window, { oriel: createAutomationApi(host) });
}

main();
