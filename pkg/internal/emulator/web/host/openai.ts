// The host's side of the members of window.openai that have no equivalent in MCP Apps.

import { isExternalUrl, isJsonObject, type JsonObject, RpcError } from "../mcp/types";
import type { ViewProfile } from "../state/profiles";
import type { Turn } from "../state/turn";
import { toPlainJson } from "../util/json";
import type { HostContext } from "./context";
import type { ViewOwner } from "./environment";

/** Builds the properties of window.openai. `modalParams` is defined for a view in a modal. */
export function buildOpenAIGlobals(
  context: HostContext,
  view: ViewProfile,
  turn: Turn,
  modalParams?: JsonObject,
): JsonObject {
  const { theme, locale } = context;
  const displayMode = modalParams ? "modal" : context.displayMode;
  const result = turn.delivery?.view;
  return {
    theme,
    locale,
    displayMode,
    view: { mode: displayMode, params: modalParams },
    maxHeight:
      context.displayMode === "inline" ? view.maxHeight : context.containerDimensions.height,
    safeArea: { insets: context.safeAreaInsets },
    userAgent: {
      device: { type: context.platform === "mobile" ? "mobile" : "desktop" },
      capabilities: context.deviceCapabilities,
    },
    toolInput: toPlainJson(turn.call.args),
    toolOutput: result?.structuredContent ?? null,
    // OpenAI documents the envelope. Published views also read the keys of _meta beside it.
    toolResponseMetadata: result
      ? {
          ...result._meta,
          status: "finished_successfully",
          call_tool_result: result,
          mcp_tool_result: result,
        }
      : null,
  };
}

/** Handles a request from sandbox/openai.ts. Returns undefined if `method` is not one of these. */
export async function handleOpenAIRequest(
  owner: ViewOwner,
  method: string,
  params: JsonObject,
  signal: AbortSignal,
): Promise<JsonObject | undefined> {
  const { turn } = owner;
  switch (method) {
    case "openai/requestModal":
      await owner.openModal({
        title: typeof params.title === "string" ? params.title : undefined,
        template: typeof params.template === "string" ? params.template : undefined,
        params: isJsonObject(params.params) ? params.params : {},
      });
      return {};
    case "openai/uploadFile":
      if (!(params.file instanceof Blob)) throw new RpcError(-32602, "uploadFile requires a File.");
      return { fileId: (await storeFile(turn, params.file)).fileId };
    case "openai/selectFiles": {
      const files = await new Promise<File[]>((resolve) =>
        turn.emit("fileSelection", signal, resolve),
      );
      return { files: await Promise.all(files.map((file) => storeFile(turn, file))) };
    }
    case "openai/getFileDownloadUrl": {
      const file = turn.files.get(String(params.fileId));
      if (!file) throw new RpcError(-32602, `No file has the ID ${params.fileId}.`);
      return { downloadUrl: `data:${file.mimeType};base64,${file.data}` };
    }
    case "openai/setOpenInAppUrl":
      if (!isExternalUrl(String(params.href)))
        throw new RpcError(-32602, "setOpenInAppUrl requires an HTTP URL in href.");
      turn.updateHeader({ openInAppUrl: String(params.href) });
      return {};
    default:
      return undefined;
  }
}

async function storeFile(turn: Turn, file: Blob & { name?: string }): Promise<JsonObject> {
  const fileId = `file_${crypto.randomUUID()}`;
  const mimeType = file.type || "application/octet-stream";
  const data = (await file.bytes()).toBase64();
  turn.files.set(fileId, { mimeType, data });
  return { fileId, fileName: file.name, mimeType };
}
