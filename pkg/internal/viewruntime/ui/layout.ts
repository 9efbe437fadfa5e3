import { createElement, setContent } from "./dom";
import style from "./layout.css?inline";
import { type Child, createTitle, defineComponent, type Instance, render } from "./part";

interface GroupProps {
  parts: Child[];
}

const setUpGroup = (self: Instance<GroupProps, object>) => (): void =>
  render(self.root, self.props.parts);

/** Components side by side, or in a column where the view is too narrow. */
export const row = /* @__PURE__ */ defineComponent<GroupProps>("row", style, {}, setUpGroup);

export const column = /* @__PURE__ */ defineComponent<GroupProps>("column", style, {}, setUpGroup);

export interface HeadingProps {
  title?: string;
  subtitle?: string;
}

/** A title for the components after it. */
export const heading = /* @__PURE__ */ defineComponent<HeadingProps>(
  "heading",
  style,
  {},
  (self) => () => {
    const { title, subtitle } = self.props;
    setContent(
      self.root,
      createTitle(title),
      subtitle && createElement("p.o-muted", null, createElement("bdi", null, subtitle)),
    );
  },
);
