// The view's data: the opening call, and the calls that refresh it.

import type { ViewError } from "../error";
import { liveOutput } from "../live";
import { delivery } from "../notifications";
import { openingCall } from "../opening";
import type { Fields, Job, Omitted } from "../protocol";
import { toolCaller } from "../tools";
import type { Call, ToolName } from "../types";
import { getStore } from "./part";

/** The latest call of the view's tool. */
export interface ViewCall {
  tool?: string;
  status: Call<ToolName>["status"];
  input?: Fields;
  data?: Fields;
  text?: string;
  /** What a Live tool has emitted so far. */
  liveText?: string;
  job?: Job;
  omitted?: Omitted;
  error?: ViewError;
}

export interface SourceOptions<N extends ToolName = ToolName> {
  tool: N;
  /**
   * Whether the tool is ReadOnly. The view then calls it again after an action, and if the host
   * drops its data.
   */
  readOnly?: boolean;
  /** Whether the output has fields tagged oriel:"view", which some hosts drop. */
  hasViewFields?: boolean;
  /** Whether the tool is Live. The call then has `liveText`. */
  live?: boolean;
}

export interface Source {
  call: ViewCall;
  /** Calls the tool again, with `changes` to the opening call's arguments. */
  reload(changes?: Fields): Promise<unknown>;
  readOnly?: boolean;
  /** An action's result, which is shown in place of the call's. */
  replacement?: Partial<ViewCall>;
  argumentChanges?: Fields;
}

/** The mounted view's source, if there is one. */
export let source: Source | undefined;

const isStaleKey = "ui:stale";
const resultKey = "ui:result";

/** A larger result is not saved, because hosts limit the size of view state. */
const maxSavedLength = 8000;

export const openSource = (
  { tool, readOnly, hasViewFields, live }: SourceOptions,
  onChange: (call: ViewCall) => void,
): Source => {
  const opening = openingCall(tool);
  const caller = toolCaller(tool);
  const store = getStore();
  let liveText: string | undefined;
  let isReloaded = false;

  const update = (): void => {
    const openingState = opening.get() as ViewCall;
    const { status, error, data } = openingState;
    const saved = store.get();
    const isMetaDropped = hasViewFields && !delivery.get().result?._meta?.["oriel/call"];
    // On return, the host delivers the original result, which predates the user's actions.
    const isOutdated = error?.code === "no-data" || (data && (isMetaDropped || saved[isStaleKey]));
    if (readOnly && isOutdated && delivery.get().input && !isReloaded) {
      self.reload();
      return;
    }
    const override = status === "success" && (self.replacement ?? (saved[resultKey] as object));
    const call = {
      ...openingState,
      ...(isReloaded && caller.get()),
      ...(override as object),
      liveText,
    };
    if (Object.entries(call).every(([name, value]) => value === self.call[name as "data"])) return;
    self.call = call as ViewCall;
    onChange(self.call);
  };

  const self: Source = {
    call: {} as ViewCall,
    readOnly,
    reload(changes = self.argumentChanges) {
      isReloaded = true;
      self.replacement = undefined;
      self.argumentChanges = changes;
      return caller.call({ ...(opening.get().input as Fields), ...changes } as never);
    },
  };
  source = self;
  for (const trigger of [opening, caller, store, delivery]) trigger.subscribe(update);
  if (ORIEL_LIVE && live) {
    liveOutput(opening).subscribe((text) => {
      liveText = text;
      update();
    });
  }
  return self;
};

/** Updates the data after an action: with `result`, or else by reloading if that is safe. */
export const invalidateData = async (result?: Partial<ViewCall>): Promise<void> => {
  if (source && result) {
    const { tool, input, ...output } = result;
    const isOwnTool = tool === source.call.tool;
    // Later refreshes and pages use the new arguments.
    if (isOwnTool) source.argumentChanges = input;
    source.replacement = isOwnTool ? result : output;
    const isSavable = !source.readOnly && JSON.stringify(output).length < maxSavedLength;
    getStore().set({ [resultKey]: isSavable && output });
  } else if (source?.readOnly) {
    const reloaded = source.reload();
    getStore().set({ [isStaleKey]: true });
    await reloaded;
  }
};
