import { createElement, createIcon } from "./dom";
import { searchText, translate } from "./text";

/** Creates a search box, and the function that updates its text, label and visibility. */
export const createSearch = (
  onInput: (text: string) => void,
): [element: HTMLElement, update: (text: string, isVisible: boolean) => void] => {
  const input = createElement<HTMLInputElement>("input.o-input", {
    type: "search",
    name: "search",
    oninput: () => onInput(input.value),
  });
  const element = createElement(
    ".o-search",
    null,
    createIcon("m14 14-3.5-3.5M12 7A5 5 0 1 1 2 7a5 5 0 0 1 10 0"),
    input,
  );
  const update = (text: string, isVisible: boolean): void => {
    if (input.value !== text) input.value = text;
    input.placeholder = translate(searchText);
    input.ariaLabel = input.placeholder;
    element.hidden = !isVisible && !text;
  };
  return [element, update];
};

/** Removes case and accents. */
export const normalizeText = (text: string): string =>
  text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .toLowerCase();

/** Returns the items whose normalized text contains every word of `query`. */
export const filterItems = <T>(items: T[], query: string, getText: (item: T) => string): T[] => {
  const words = normalizeText(query).split(" ");
  const isMatch = (item: T): boolean => words.every((word) => getText(item).includes(word));
  return query ? items.filter(isMatch) : items;
};
