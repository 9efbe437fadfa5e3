// Creates, updates and removes component instances, and stores their state.

import { setModelContext } from "../model";
import { host } from "../notifications";
import type { Fields } from "../protocol";
import { declaredState, type ViewState, viewState } from "../state";
import baseStyle from "./base.css?inline";
import { addStyle, createElement, setContent } from "./dom";

/** What a component's implementation is given. */
export interface Instance<P, S> {
  root: HTMLElement;
  props: P;
  /** Restored when the user returns to the conversation. */
  state: S;
  /** Saves the changes, and renders. */
  setState(changes: Partial<S>): void;
  render(): void;
}

interface Definition {
  name: string;
  style: string;
  initialState: Fields;
  /** Runs once for each instance, and returns its render function. */
  setUp(instance: Instance<never, never>): () => void;
}

/** A component and its props. */
export interface Part {
  definition: Definition;
  props: object;
}

/** A part, an element of your own, or nothing. */
export type Child = Part | Element | false | null | undefined;

export interface CommonProps {
  title?: string;
  /** Names the component's saved state. It is needed only if components of one type change order. */
  id?: string;
}

interface Mounted extends Instance<object, Fields> {
  definition: Definition;
  stateKey: string;
}

export const defineComponent = <P, S = object>(
  name: string,
  style: string,
  initialState: S,
  setUp: (instance: Instance<P, S>) => () => void,
): ((props: P) => Part) => {
  const definition = { name, style, initialState, setUp };
  return (props) => ({ definition, props }) as Part;
};

const instancesByRoot = new Map<Element, Mounted>();
let store: ViewState<Fields> | undefined;

const renderAll = (): void => {
  for (const instance of instancesByRoot.values()) instance.render();
};

/** Returns the view's state, in which components use the fields that start with "ui:". */
export const getStore = (): ViewState<Fields> => {
  if (!store) {
    store = declaredState ?? viewState<Fields>({ version: 1, initial: {} });
    store.subscribe(() => {
      for (const instance of instancesByRoot.values()) if (loadState(instance)) instance.render();
    });
    host.subscribe(renderAll);
    let width = innerWidth;
    addEventListener("resize", () => {
      if (width !== innerWidth) renderAll();
      width = innerWidth;
    });
  }
  return store;
};

/** Copies the saved values that have the expected type, and reports whether any differs. */
const loadState = ({ state, stateKey }: Mounted): boolean => {
  const saved = getStore().get()[stateKey] as Fields | undefined;
  let isChanged = false;
  for (const name in state) {
    const value = saved?.[name];
    if (value === state[name] || value?.constructor !== state[name]?.constructor) continue;
    state[name] = value;
    isChanged = true;
  }
  return isChanged;
};

const createInstance = ({ definition, props }: Part): Mounted => {
  let stateKey = `ui:${(props as CommonProps).id ?? definition.name}`;
  while ([...instancesByRoot.values()].some((other) => other.stateKey === stateKey))
    stateKey += "+";
  const instance = {
    definition,
    stateKey,
    props,
    root: createElement(`.o-part.o-${definition.name}`),
    state: { ...definition.initialState },
    setState: (changes: Fields) =>
      getStore().set({ [stateKey]: { ...instance.state, ...changes } }),
  } as Mounted;
  addStyle(definition.style);
  loadState(instance);
  instance.render = definition.setUp(instance as never);
  instancesByRoot.set(instance.root, instance);
  return instance;
};

/**
 * Renders components into a container, whose content it replaces. On a later call, a component of
 * the same type at the same index is updated, and retains its state and focus.
 */
export const render = (container: HTMLElement, children: Child[]): void => {
  addStyle(baseStyle);
  container.classList.add("o", "o-stack");
  const previous = [...container.children];
  const retained = children.map((child, index) => {
    const instance = instancesByRoot.get(previous[index] as Element);
    return instance?.definition === (child as Part)?.definition ? instance : undefined;
  });
  for (const root of instancesByRoot.keys()) {
    if (
      !container.contains(root.parentNode) ||
      retained.some((other) => other?.root.contains(root))
    )
      continue;
    instancesByRoot.delete(root);
    setModelContext(root);
  }
  // An empty placeholder keeps the indexes of later children stable.
  const elements = children.map((child, index) =>
    (child as Part)?.definition
      ? (retained[index] ?? createInstance(child as Part)).root
      : ((child || createElement("template")) as Element),
  );
  const isChanged = elements.some((element, index) => element !== previous[index]);
  if (isChanged || elements.length !== previous.length) setContent(container, elements);
  elements.forEach((element, index) => {
    const instance = instancesByRoot.get(element);
    if (!instance) return;
    instance.props = (children[index] as Part).props;
    instance.render();
  });
};

export const createTitle = (title?: string): HTMLElement | undefined =>
  title ? createElement("h2", null, createElement("bdi", null, title)) : undefined;
