// Observes a running view through its probe, and diagnoses what the view does or fails to do.

import type { DisplayMode } from "../mcp/types";
import type { FromProbe, StatusSignal } from "../sandbox/signals";
import type { Diagnosis } from "../state/diagnoses";
import { sleep, waitForCallback } from "../util/async";
import * as diagnose from "./diagnoses";
import type { ViewOwner } from "./environment";
import type { Frame } from "./frame";
import type { HeightTracker } from "./height";
import { ProbeAnalyzer } from "./probe-analyzer";
import type { ViewChannel } from "./view-channel";
import type { ViewSource } from "./view-source";

/** The idle time allowed for the handshake after load, and for rendering after the result. */
const gracePeriodMs = 3000;
/** The limit of the same wait for a view or a machine that is never idle. */
const maxGracePeriodMs = 20_000;
const pollIntervalMs = 250;
/** A view that takes longer to render a frame is busy, or its machine is. */
const maxIdleLatencyMs = 150;

export type Phase = "loading" | "initializing" | "ready";

/** The state of a view that the monitor reads. */
interface MonitoredView {
  readonly owner: ViewOwner;
  readonly source: ViewSource;
  readonly container: HTMLElement;
  readonly channel: ViewChannel;
  readonly height: HeightTracker;
  readonly phase: Phase;
  readonly mode: DisplayMode;
  readonly hasSentOutcome: boolean;
}

export class ViewMonitor {
  /** A handshake or height diagnosis, which is removed if the view recovers. */
  loadDiagnosis?: Diagnosis;
  readonly #analyzer: ProbeAnalyzer;
  readonly #statusCallbacks = new Map<number, (status: StatusSignal) => void>();
  #lastStatusId = 0;
  #pendingAnalysisCount = 0;
  #clippedDiagnosis?: Diagnosis;
  #hasTimedOut = false;

  constructor(
    private readonly view: MonitoredView,
    private readonly frame: Frame,
  ) {
    this.#analyzer = new ProbeAnalyzer(view.source, frame, view.owner.environment.profile);
  }

  /** Whether the view has rendered its outcome, or its grace period has expired. */
  get hasFinishedLoading(): boolean {
    return this.#hasTimedOut || (this.view.hasSentOutcome && this.#hasRendered);
  }

  get #hasRendered(): boolean {
    return this.view.mode !== "inline" || this.view.height.hasContent;
  }

  get #mayBeClipped(): boolean {
    const { hasSentOutcome, mode, height } = this.view;
    return hasSentOutcome && mode === "inline" && height.isNearInitialHeight;
  }

  async handleSignal(signal: FromProbe): Promise<void> {
    if (signal.probe === "status") return this.#statusCallbacks.get(signal.id)?.(signal);
    this.#pendingAnalysisCount++;
    const diagnosis = await this.#analyzer
      .analyze(signal)
      .finally(() => this.#pendingAnalysisCount--);
    if (diagnosis && !this.frame.signal.aborted) this.view.owner.turn.diagnoses.add(diagnosis);
  }

  /** Waits until the view has processed all messages, and reports whether work is pending. */
  async isBusy(waitForFrame = false): Promise<boolean> {
    const id = ++this.#lastStatusId;
    const status = await waitForCallback<StatusSignal>(AbortSignal.timeout(1000), (resolve) => {
      this.#statusCallbacks.set(id, resolve);
      const findClipped = this.#mayBeClipped;
      this.frame.postMessage({ probe: "getStatus", id, waitForFrame, findClipped });
    }).catch(() => undefined);
    this.#statusCallbacks.delete(id);
    if (status && !this.frame.signal.aborted) this.#updateClippedDiagnosis(status);
    const fetchCount = status?.requestCount ?? 0;
    const { channel, height } = this.view;
    return (
      height.isTesting || fetchCount + this.#pendingAnalysisCount + channel.pendingRequestCount > 0
    );
  }

  /** Diagnoses a view that has loaded and does not complete its handshake. */
  async checkHandshake(): Promise<void> {
    if (await this.#waitForTimeout(() => this.view.phase === "ready" || this.#hasTimedOut))
      this.setLoadDiagnosis(diagnose.missingHandshake(this.view.phase === "initializing"));
  }

  /** Diagnoses a view that has its outcome and stays empty. */
  async checkHeight(): Promise<void> {
    if (!(await this.#waitForTimeout(() => this.#hasRendered))) return;
    this.#hasTimedOut = true;
    // A view whose request failed is empty for that reason, which becomes its only error.
    const { diagnoses } = this.view.owner.turn;
    const cause = diagnoses.list.find(({ kind }) =>
      ["csp", "cors", "server", "sign-in"].includes(kind),
    );
    if (!cause) return this.setLoadDiagnosis(diagnose.missingHeight(this.view.height.reported));
    diagnoses.remove(cause);
    diagnoses.add({ ...cause, severity: "error" });
  }

  setLoadDiagnosis(diagnosis: Diagnosis): void {
    this.#hasTimedOut = true;
    this.loadDiagnosis = diagnosis;
    this.view.owner.turn.diagnoses.add(diagnosis);
    if (this.view.phase !== "ready") this.view.container.dataset.phase = "failed";
  }

  clearLoadDiagnosis(): void {
    if (this.loadDiagnosis) this.view.owner.turn.diagnoses.remove(this.loadDiagnosis);
    this.loadDiagnosis = undefined;
    this.#hasTimedOut = false;
  }

  /**
   * Resolves to true once the grace period has expired without `isComplete` becoming true. Time
   * in which the view is busy, waiting for a response or starved of CPU does not count.
   */
  async #waitForTimeout(isComplete: () => boolean): Promise<boolean> {
    const { turn, environment } = this.view.owner;
    let idleMs = 0;
    let visibleMs = 0;
    while (idleMs < gracePeriodMs && visibleMs < maxGracePeriodMs) {
      await sleep(pollIntervalMs);
      if (this.frame.signal.aborted || isComplete()) return false;
      // A browser skips layout for an off-screen frame.
      if (document.hidden || environment.selected?.turn !== turn) continue;
      const startTime = performance.now();
      const isBusy = await this.isBusy(true);
      const latencyMs = performance.now() - startTime;
      visibleMs += pollIntervalMs + latencyMs;
      if (!isBusy && latencyMs < maxIdleLatencyMs) idleMs += pollIntervalMs + latencyMs;
    }
    return !this.frame.signal.aborted && !isComplete();
  }

  /** Looks for clipped content after the result, and again for a view that renders late. */
  async checkClipping(): Promise<void> {
    for (const delayMs of [pollIntervalMs, gracePeriodMs]) {
      await sleep(delayMs);
      if (this.#mayBeClipped || this.#clippedDiagnosis) await this.isBusy();
    }
  }

  #updateClippedDiagnosis({ clipped }: StatusSignal): void {
    const { diagnoses } = this.view.owner.turn;
    if (clipped && !this.#clippedDiagnosis) {
      this.#clippedDiagnosis = diagnose.clippedContent(clipped);
      diagnoses.add(this.#clippedDiagnosis);
    } else if (!clipped && this.#clippedDiagnosis) {
      diagnoses.remove(this.#clippedDiagnosis);
      this.#clippedDiagnosis = undefined;
    }
  }
}
