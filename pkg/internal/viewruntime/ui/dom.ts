// DOM construction. Text is only ever set as a text node, so data cannot become markup.

export type Content = Node | string | false | null | undefined | Content[];

const flatten = (content: Content[]): (Node | string)[] =>
  (content as unknown[]).flat(9).filter(Boolean) as (Node | string)[];

/** Creates an element from a selector such as "button.o-primary", and assigns it `properties`. */
export const createElement = <T extends HTMLElement = HTMLElement>(
  selector: string,
  properties?: object | null,
  ...content: Content[]
): T => {
  const [tag, ...classNames] = selector.split(".");
  const element = document.createElement(tag || "div") as T;
  element.className = classNames.join(" ");
  element.append(...flatten(content));
  return Object.assign(element, properties);
};

export const createSVG = (
  tag: string,
  attributes: Record<string, string | number>,
  ...content: Content[]
): SVGElement => {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const name in attributes) element.setAttribute(name, `${attributes[name]}`);
  element.append(...flatten(content));
  return element;
};

/** Creates an icon from a path on a 16 by 16 grid. */
export const createIcon = (path: string): SVGElement =>
  createSVG("svg", { class: "o-icon", viewBox: "0 0 16 16" }, createSVG("path", { d: path }));

export const checkPath = "m3 8.5 3.5 3.5L13 4.5";
export const previousPath = "M10 3 5 8l5 5";
export const nextPath = "m6 3 5 5-5 5";

/** Creates a button. Its `name` identifies it across renders, so that it retains the focus. */
export const createButton = (
  label: Content,
  onClick: () => unknown,
  properties?: object,
): HTMLButtonElement =>
  createElement(
    "button.o-button",
    {
      name: label,
      // The second click of a double click may land on a different row's button.
      onclick: (event: MouseEvent) => event.detail > 1 || onClick(),
      ...properties,
    },
    label,
  );

/** Creates a button with only an icon. It responds to every click. */
export const createIconButton = (
  label: string,
  path: string,
  onclick: () => unknown,
  disabled?: boolean,
): HTMLButtonElement =>
  createElement(
    "button.o-button.o-ghost",
    { name: label, ariaLabel: label, title: label, onclick, disabled },
    createIcon(path),
  );

/**
 * Replaces an element's children. If that removes the focused control, the focus moves to the
 * control with the same name, or else to the element.
 */
export const setContent = (parent: HTMLElement, ...content: Content[]): void => {
  const focused = document.activeElement as HTMLInputElement;
  const hadFocus = parent.contains(focused);
  parent.replaceChildren(...flatten(content));
  if (!hadFocus || focused === document.activeElement) return;
  const controls = parent.querySelectorAll<HTMLInputElement>(":enabled");
  const match = [...controls].find((control) => control.name === focused.name);
  if (!match) parent.tabIndex = -1;
  (match ?? parent).focus({ preventScroll: true });
};

const addedStyles = new Set<string>();

/** Adds a style sheet to the document once. The page's own style sheets take precedence. */
export const addStyle = (css: string): void => {
  if (addedStyles.has(css)) return;
  addedStyles.add(css);
  document.head.insertBefore(
    createElement("style", null, css),
    document.head.querySelector("style:not(.o)"),
  ).className = "o";
};
