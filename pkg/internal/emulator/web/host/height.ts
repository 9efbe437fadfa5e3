// Tracks a view's reported height, and distinguishes growing content from a feedback loop.

import type { ViewProfile } from "../state/profiles";

/** An empty page is as tall as its body's margins. */
const emptyHeight = 16;
/** The height of an iframe that has no style. */
const defaultFrameHeight = 150;
/** Margins and insets add up to this much to a view that measures its frame instead of its content. */
const maxFrameHeightDrift = 110;
/** The number of consecutive increases after which to test for a feedback loop. */
const increaseThreshold = 12;
/** The number of pixels added to the frame's height during the test. */
const testExtraHeight = 2000;

export class HeightTracker {
  reported?: number;
  #increaseCount = 0;
  #testStatus: "pending" | "running" | "passed" | "failed" = "pending";
  #heightBeforeTest = 0;

  /** `container` is the parent of the view's iframe. */
  constructor(
    private readonly container: HTMLElement,
    private readonly profile: ViewProfile,
    private readonly onFeedbackLoop: () => void,
  ) {
    this.#applyHeight(profile.initialHeight ?? defaultFrameHeight);
  }

  get hasContent(): boolean {
    return (this.reported ?? 0) > emptyHeight;
  }

  /** Whether the view reports about the default height that its frame started with. */
  get isNearInitialHeight(): boolean {
    const drift = (this.reported ?? 0) - defaultFrameHeight;
    return !this.profile.initialHeight && drift >= 0 && drift <= maxFrameHeightDrift;
  }

  get isTesting(): boolean {
    return this.#testStatus === "running";
  }

  report(height: number): void {
    if (this.#testStatus === "failed") return;
    if (this.#testStatus === "running" && height >= this.#heightBeforeTest + testExtraHeight) {
      this.#testStatus = "failed";
      this.#applyHeight(Math.min(this.#heightBeforeTest, 600));
      this.onFeedbackLoop();
      return;
    }
    if (height !== this.reported)
      this.#increaseCount = height > (this.reported ?? 0) ? this.#increaseCount + 1 : 0;
    this.reported = height;
    if (this.#testStatus === "running") return;

    // In a much taller frame, ordinary content keeps its height and a feedback loop grows.
    const { maxHeight } = this.profile;
    const visibleHeight = Math.min(height, maxHeight);
    if (
      this.#testStatus === "pending" &&
      this.#increaseCount >= (height > maxHeight ? 3 : increaseThreshold)
    ) {
      this.#testStatus = "running";
      this.#heightBeforeTest = height;
      this.#applyHeight(visibleHeight, height + testExtraHeight);
      setTimeout(() => {
        if (this.#testStatus !== "running") return;
        this.#testStatus = "passed";
        this.report(this.reported ?? height);
      }, 1000);
    } else {
      this.#applyHeight(visibleHeight);
    }
  }

  #applyHeight(visibleHeight: number, frameHeight = visibleHeight): void {
    // The browser throttles a frame with zero area.
    this.container.style.setProperty("--visible-height", `${Math.max(1, visibleHeight)}px`);
    this.container.style.setProperty("--frame-height", `${Math.max(1, frameHeight)}px`);
  }
}
