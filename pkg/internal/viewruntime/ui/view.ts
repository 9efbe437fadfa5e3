// The frame around a view's components. It shows the loading, error and truncated states.

import { getText } from "../content";
import { delivery } from "../notifications";
import type { Data, ToolName } from "../types";
import baseStyle from "./base.css?inline";
import { addStyle, createButton, createElement, setContent } from "./dom";
import { formatNumber } from "./field";
import { canEnterFullscreen, enterFullscreen, getSpareHeight, isFullscreen } from "./height";
import { createNotice } from "./notice";
import { type Child, render } from "./part";
import { createQuestions } from "./question";
import { openSource, type SourceOptions, source, type ViewCall } from "./source";
import { expandText, loadingText, partialText, retryText, translate } from "./text";

export interface ViewOptions<N extends ToolName> extends SourceOptions<N> {
  /** The components to show until there is a result. The default is a skeleton. */
  renderPending?: (call: ViewCall) => Child[];
}

/** A result often follows the handshake at once, and a skeleton would then only delay it and flicker. */
const skeletonDelayMs = 100;

const footerHeight = 32;

const createSkeleton = (): HTMLElement =>
  createElement(".o-skeleton", { role: "status", ariaLabel: translate(loadingText) });

const createStatus = (
  { status, input, error, omitted }: ViewCall,
  readOnly?: boolean,
): HTMLElement | undefined => {
  if (ORIEL_ASKS && error?.questions) {
    return createQuestions(error.questions, (answers) =>
      source?.reload({ answers: { ...(input?.answers as object), ...answers } }),
    );
  }
  // The text is a complete answer, so it replaces data that the host dropped.
  if (error?.code === "no-data") return createNotice("", getText(delivery.get().result ?? {}));
  if (error) {
    const retry = readOnly && createButton(translate(retryText), () => source?.reload());
    return createNotice(status === "error" ? "danger" : "", error.message, retry);
  }
  if (omitted) {
    const counts = omitted.fields.flatMap(({ kept = 0, total }) =>
      total ? `${formatNumber(kept)} / ${formatNumber(total)}` : [],
    );
    return createNotice("warning", [translate(partialText), ...counts].join(" · "));
  }
};

/**
 * Adds the status and the Expand button to `main`, whose only child is the clipping element around
 * the content, and calls `onChange` with each state of the call.
 */
export const attachView = (
  main: HTMLElement,
  options: SourceOptions,
  hasPendingContent: boolean,
  onChange: (call: ViewCall) => void,
): void => {
  const clip = main.firstChild as HTMLElement;
  const content = clip.firstChild as HTMLElement;
  const status = createElement(".o-status");
  const footer = createElement(".o-status.o-more");
  let isExpanded = false;
  let isClipped = false;
  let displayedStatus: unknown;
  let skeletonTimer: ReturnType<typeof setTimeout> | undefined;
  addStyle(baseStyle);
  content.prepend(status);
  main.append(footer);

  const updateClipping = (): void => {
    const spareHeight = getSpareHeight();
    // An action's outcome must be visible.
    isExpanded ||= !!content.querySelector(".o-part .o-notice");
    isClipped = spareHeight < 0 && !isExpanded && !isFullscreen();
    clip.style.maxHeight = isClipped
      ? `${content.offsetHeight + spareHeight - footerHeight}px`
      : "";
    main.classList.toggle("o-clipped", isClipped);
    setContent(
      footer,
      isClipped &&
        createButton(translate(expandText), async () => {
          isExpanded = !(canEnterFullscreen() && (await enterFullscreen()));
          updateClipping();
        }),
    );
  };
  new ResizeObserver(() => setTimeout(updateClipping)).observe(content);
  // Clipping never hides the focused control, or the rest of its form.
  content.addEventListener("focusin", ({ target }) => {
    const { bottom } = (target as Element).getBoundingClientRect();
    const isVisible = isClipped && bottom < clip.getBoundingClientRect().bottom;
    if (isFullscreen() || (isVisible && !(target as Element).closest(".o-form"))) return;
    isExpanded = true;
    updateClipping();
  });

  openSource(options, (call) => {
    const isLoading = !call.data && !call.error && !(hasPendingContent && hasPendingOutput(call));
    const nextStatus = call.error ?? call.omitted ?? isLoading;
    main.ariaBusy = `${!call.error && call.status !== "success"}`;
    if (nextStatus !== displayedStatus) {
      displayedStatus = nextStatus;
      clearTimeout(skeletonTimer);
      if (isLoading)
        skeletonTimer = setTimeout(() => setContent(status, createSkeleton()), skeletonDelayMs);
      else setContent(status, createStatus(call, options.readOnly));
    }
    onChange(call);
  });
};

/** Reports whether a call without data has a job or live output to show. */
export const hasPendingOutput = (call: ViewCall): boolean =>
  !call.error && !!(call.job || call.liveText);

/**
 * Shows the opening call of a tool. `renderData` runs for the result and after each refresh.
 *
 *     mount({ tool: "list_issues", readOnly: true }, (data) => [table({ rows: data.issues })]);
 */
export const mount = <N extends ToolName>(
  options: ViewOptions<N>,
  renderData: (data: Data<N>, call: ViewCall) => Child[],
): void => {
  const parts = createElement("");
  const main = createElement(
    "main.o.o-view",
    null,
    createElement(".o-clip", null, createElement(".o-content.o-stack", null, parts)),
  );
  document.body.append(main);
  attachView(main, options, !!options.renderPending, (call) => {
    const pending = hasPendingOutput(call) && options.renderPending?.(call);
    render(parts, call.data ? renderData(call.data as Data<N>, call) : pending || []);
  });
};
