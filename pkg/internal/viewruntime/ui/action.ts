// Runs a component's actions one at a time, and shows their outcome.

import { sendMessage } from "../actions";
import { toJSON } from "../content";
import type { ViewError } from "../error";
import { setModelContext } from "../model";
import type { Fields } from "../protocol";
import { callTool } from "../tools";
import type { Input, ToolName } from "../types";
import style from "./action.css?inline";
import { addStyle, createButton, createElement, setContent } from "./dom";
import { assertExactIntegers, fillTemplate, getValue, type Path } from "./field";
import { createNotice } from "./notice";
import { getStore } from "./part";
import { createQuestions } from "./question";
import { invalidateData } from "./source";
import { cancelText, sendManuallyText, translate } from "./text";

/** What a successful call does to the view's data. "replace" shows the call's own result. */
export type Effect = "refresh" | "replace" | "none";

/** A tool, with the path in the item of each argument, and arguments with fixed values. */
type ToolAction<T> = {
  [N in ToolName]: {
    tool: N;
    arguments?: { [K in keyof Input<N>]?: Path<T> };
    constants?: Partial<Input<N>>;
  };
}[ToolName];

/** A button that calls a tool, sends a chat message, or both. */
export type Action<T = Fields> = (ToolAction<T> | { tool?: undefined }) & {
  label?: string;
  /** The default is "refresh". */
  effect?: Effect;
  /** A template that is posted to the chat: "Tell me about {name}." */
  message?: string;
  /** A template for a question that the user must confirm first. */
  confirm?: string;
  /** Shows the button only where each path has the given value. */
  when?: { [K in Path<T>]?: unknown };
};

export interface Runner {
  /** The live region for outcomes, errors and questions. */
  element: HTMLElement;
  /**
   * Runs an action for an item or, in bulk, for a list of items, unless another is running.
   * `onError` returns true if it has displayed the error.
   */
  run(
    action: Action,
    item: unknown,
    onSuccess?: () => void,
    onError?: (error: Error) => boolean,
  ): void;
  /** Creates the buttons of the actions that apply. `key` distinguishes the item's buttons from others. */
  createButtons(
    actions: Action[] | undefined,
    item: unknown,
    key: string,
    onSuccess?: () => void,
  ): HTMLElement[];
}

const historyKey = "ui:history";
const maxHistoryCount = 5;
const maxEntryLength = 600;

const getHistory = (): string[] => [getStore().get()[historyKey] ?? []].flat() as string[];

const buildArguments = (action: Action, item: unknown): Fields => {
  const { constants, arguments: paths } = action as {
    constants?: Fields;
    arguments?: Record<string, string>;
  };
  const input = { ...constants };
  for (const name in paths) {
    const values = [item].flat().map((entry) => getValue(entry, paths[name]));
    input[name] = Array.isArray(item) ? values : (values[0] ?? undefined);
  }
  assertExactIntegers(input);
  return input;
};

/** Fills a template from an item, or from each of several. */
const fillFromItems = (template: string, item: unknown): string =>
  [...new Set([item].flat().map((entry) => fillTemplate(template, entry)))].join("\n");

/** Creates the runner of the component whose element is `root`. */
export const createRunner = (
  root: HTMLElement,
  element = createElement(".o-status", { role: "status" }),
): Runner => {
  let isRunning = false;
  addStyle(style);
  setModelContext(historyKey, getHistory().join("\n"));

  const callActionTool = async (action: Action, input: Fields, answers?: Fields): Promise<void> => {
    const { data, text, omitted } = await callTool(
      action.tool as ToolName,
      { ...input, answers } as never,
    );
    const entry = `In the view, the user called ${action.tool} with ${toJSON(input)}. Result: ${text}`;
    const history = [...getHistory(), entry.slice(0, maxEntryLength)].slice(-maxHistoryCount);
    getStore().set({ [historyKey]: history });
    setModelContext(historyKey, history.join("\n"));
    const isReadable = text && !/^[[{]/.test(text);
    setContent(element, createNotice("success", isReadable ? text : `✓ ${action.label}`));
    if (action.effect === "none") return;
    await invalidateData(
      action.effect === "replace" ? { tool: action.tool, input, data, text, omitted } : undefined,
    );
  };

  /** In a host without chat messages, the user has to send one that is the action's only effect. */
  const postMessage = (action: Action, text: string): Promise<void> =>
    sendMessage(text).catch((error: ViewError) => {
      if (error.code !== "unsupported") throw error;
      if (!action.tool)
        setContent(element, createNotice("", `${translate(sendManuallyText)}: ${text}`));
    });

  const showPrompt = (prompt: HTMLElement): void => {
    setContent(element, prompt);
    prompt.querySelector<HTMLElement>(":enabled:not(fieldset)")?.focus();
  };

  const run: Runner["run"] = (action, item, onSuccess, onError) => {
    const execute = async (answers?: Fields): Promise<void> => {
      if (isRunning) return;
      isRunning = true;
      root.ariaBusy = "true";
      setContent(element);
      try {
        if (action.tool) await callActionTool(action, buildArguments(action, item), answers);
        // A tool's effect stands even if the host then rejects the message.
        if (action.tool) onSuccess?.();
        if (action.message) await postMessage(action, fillFromItems(action.message, item));
        if (!action.tool) onSuccess?.();
      } catch (error) {
        const { questions, message } = error as ViewError;
        if (ORIEL_ASKS && questions) {
          // The server does not store the answers of earlier rounds.
          const onAnswer = (next: Fields): unknown => execute({ ...answers, ...next });
          showPrompt(createQuestions(questions, onAnswer, () => setContent(element)));
        } else if (!onError?.(error as Error)) {
          setContent(element, createNotice("danger", message));
        }
      }
      isRunning = false;
      root.ariaBusy = null;
    };
    if (!action.confirm) return void execute();
    showPrompt(
      createNotice(
        "",
        fillFromItems(action.confirm, item),
        createButton(translate(cancelText), () => setContent(element)),
        createButton(action.label, execute, { name: "confirm", className: "o-button o-primary" }),
      ),
    );
  };

  const isApplicable = ({ when = {} }: Action, item: unknown): boolean =>
    [item].flat().every((entry) =>
      // An omitted field has its zero value.
      Object.entries(when).every(([path, value]) => (getValue(entry, path) || 0) === (value || 0)),
    );

  return {
    element,
    run,
    createButtons: (actions = [], item, key, onSuccess) =>
      actions
        .filter((action) => isApplicable(action, item))
        .map((action) =>
          createButton(action.label, () => run(action, item, onSuccess), {
            name: action.label + key,
          }),
        ),
  };
};
