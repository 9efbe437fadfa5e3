// The form controls for single values. Each returns its original value until the user edits it,
// so that showing a value in a form never changes it.

import { type Choice, getChoices, getType } from "../mcp/schema";
import { getErrorMessage, isJsonObject, parseJson, type Schema } from "../mcp/types";
import { formatScalar, isSameJson, parseExactJson } from "../util/json";
import { formatJson } from "./content";
import { h } from "./dom";

export interface Control {
  element: HTMLElement;
  /** Returns the value, or undefined to omit it. */
  read(): unknown;
  /** Whether the element contains several inputs, and so needs a fieldset instead of a label. */
  isGroup?: boolean;
  /** A note to show below the control. */
  hint?: string;
}

export interface Field {
  /** The dotted path of the value, which is the input's name. */
  path: string;
  schema: Schema;
  value: unknown;
  required: boolean;
}

/** Creates the control of a string, number or choice, if it can show `field.value`. */
export function createScalarControl(field: Field): Control | undefined {
  const choices = getChoices(field.schema);
  if (choices) return createSelect(field, choices);
  const type = getType(field.schema);
  if (type === "number" || type === "integer") return createNumberInput(field);
  if (type !== "string") return undefined;
  return createDateInput(field) ?? createTextInput(field);
}

function trackEdits({ path, value }: Field, element: HTMLElement, read: () => unknown): Control {
  let isEdited = false;
  element.setAttribute("name", path);
  element.addEventListener("input", () => {
    isEdited = true;
  });
  return { element, read: () => (isEdited ? read() : value) };
}

function createSelect(field: Field, choices: Choice[]): Control | undefined {
  const { value, required } = field;
  const selectedChoice = choices.find((choice) => isSameJson(choice.value, value));
  if (value !== undefined && !selectedChoice) return undefined;
  const options = choices.map((choice) =>
    h("option", { selected: choice === selectedChoice }, choice.label),
  );
  const select = h("select", {}, (!required || !selectedChoice) && h("option"), options);
  return trackEdits(
    field,
    select,
    () => choices[options.findIndex((option) => option.selected)]?.value,
  );
}

/** Creates the control of a list of choices, if `field.value` is a list of distinct choices. */
export function createCheckboxes(field: Field, choices: Choice[]): Control | undefined {
  const values = field.value === undefined ? [] : field.value;
  if (!Array.isArray(values)) return undefined;
  const inputs = choices.map((choice) =>
    h("input", {
      type: "checkbox",
      value: choice.label,
      checked: values.some((value) => isSameJson(choice.value, value)),
    }),
  );
  const readValues = (): unknown[] =>
    choices.filter((_, index) => inputs[index]?.checked).map((choice) => choice.value);
  if (readValues().length !== values.length) return undefined;
  const labels = choices.map(({ label }, index) => h("label", {}, inputs[index], label));
  const read = (): unknown =>
    field.required || readValues().length > 0 ? readValues() : undefined;
  return { ...trackEdits(field, h("div", { class: "choices" }, labels), read), isGroup: true };
}

function createNumberInput(field: Field): Control | undefined {
  const { schema, value, required } = field;
  if (value !== undefined && typeof value !== "number" && !JSON.isRawJSON(value)) return undefined;
  const text = value === undefined ? "" : formatScalar(value);
  const input = h("input", {
    type: "number",
    step: getType(schema) === "integer" ? 1 : "any",
    min: schema.minimum,
    max: schema.maximum,
    required,
    placeholder: getPlaceholder(schema),
    value: text,
  });
  // The input discards a number outside the range of a double.
  if (input.value !== text) return undefined;
  return trackEdits(field, input, () => {
    // The input accepts "007" and ".5", which JSON does not.
    const json = input.value.replace(/^(-?)0+(?=\d)/, "$1").replace(/^(-?)\./, "$10.");
    return json === "" ? undefined : (parseJson(json, parseExactJson) ?? input.valueAsNumber);
  });
}

function createTextInput(field: Field): Control | undefined {
  const { schema, value, required } = field;
  const text = value === undefined ? "" : value;
  // An empty optional input means an omitted value, and inputs normalize carriage returns.
  if (typeof text !== "string" || (value === "" && !required) || text.includes("\r"))
    return undefined;
  const placeholder = getPlaceholder(schema);
  const input = text.includes("\n")
    ? h("textarea", { rows: 3 }, text)
    : h("input", { value: text, placeholder, autocomplete: "off" });
  return trackEdits(field, input, () =>
    input.value === "" && !required ? undefined : input.value,
  );
}

const dateInputTypes: Record<string, string> = {
  date: "date",
  "date-time": "datetime-local",
  time: "time",
};

/** Edits the local part of an RFC 3339 value. Its offset is kept, or else is the browser's. */
function createDateInput(field: Field): Control | undefined {
  const { schema, value = "", required } = field;
  const type = dateInputTypes[schema.format ?? ""];
  if (!type || typeof value !== "string" || field.value === "") return undefined;
  const offset = /(Z|[+-]\d\d:\d\d)$/.exec(value)?.[0];
  const localText = value.slice(0, value.length - (offset?.length ?? 0));
  const input = h("input", { type, required, step: type !== "date" && "any", value: localText });
  if (input.value === "" && value !== "") return undefined;
  const read = (): string | undefined => {
    if (input.value === "" || type === "date") return input.value || undefined;
    const seconds = /(^|T)\d\d:\d\d$/.test(input.value) ? ":00" : "";
    const date = type === "time" ? new Date() : new Date(input.value);
    return input.value + seconds + (offset ?? formatUtcOffset(date));
  };
  const zone = offset ? `UTC${offset.replace("Z", "")}` : "your time zone";
  return { ...trackEdits(field, input, read), hint: type === "date" ? undefined : `In ${zone}.` };
}

function formatUtcOffset(date: Date): string {
  const minutes = -date.getTimezoneOffset();
  const time = new Date(Math.abs(minutes) * 60_000).toISOString().slice(11, 16);
  return minutes === 0 ? "Z" : (minutes < 0 ? "-" : "+") + time;
}

function getPlaceholder(schema: Schema): string {
  return String(schema.default ?? schema.examples?.[0] ?? schema.format ?? "");
}

/** Creates the control for any value, which the user edits as JSON. */
export function createJsonControl(field: Field): Control {
  const text = field.value === undefined ? "" : formatJson(field.value);
  const placeholder = `JSON ${getType(field.schema) ?? "value"}`;
  const editor = createJsonEditor(text, { rows: 1, placeholder });
  return trackEdits(field, editor, () => parseJson(editor.value, parseExactJson));
}

/** Creates a text area that blocks form submission while it contains invalid JSON. */
export function createJsonEditor(
  text: string,
  attributes: Record<string, string | number>,
  requiresObject = false,
): HTMLTextAreaElement {
  const editor = h("textarea", { ...attributes, class: "code", spellcheck: "false" }, text);
  const validate = (): void => {
    try {
      const isEmpty = editor.value.trim() === "";
      const isValid = isEmpty || isJsonObject(JSON.parse(editor.value)) || !requiresObject;
      editor.setCustomValidity(isValid ? "" : "This must be a JSON object.");
    } catch (error) {
      editor.setCustomValidity(getErrorMessage(error));
    }
  };
  editor.addEventListener("input", validate);
  validate();
  return editor;
}
