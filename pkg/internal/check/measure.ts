// Runs in a view, and measures the layout properties that app directories require.

interface Layout {
  width: number;
  /** The sum of the root element's top and bottom padding. */
  rootPadding: number;
  scrollContainers: string[];
  smallTargets: string[];
  elementsWithBackground: string[];
  hasColorScheme: boolean;
  texts: TextRun[];
}

interface TextRun {
  text: string;
  color: number[];
  box: number[];
  isLarge: boolean;
}

const minTargetSize = 44;
const controlSelector =
  "a[href], button, input, select, textarea, summary, [role=button], [role=link], [role=tab], [role=option], [role=checkbox], [role=radio], [role=switch], [role=slider]";
const graphicSelector =
  "img, svg, canvas, video, audio, iframe, object, embed, input, select, textarea, progress, meter";
const inactiveSelector = ":disabled, [aria-disabled=true], [inert]";

export function measure(): Layout {
  for (const animation of document.getAnimations()) {
    if (animation.effect?.getComputedTiming().endTime !== Infinity) animation.finish();
  }
  const { documentElement: html, body } = document;
  const visibleElements = [...body.querySelectorAll("*")].filter(isVisible);
  const { paddingTop, paddingBottom } = getComputedStyle(html);
  return {
    width: innerWidth,
    rootPadding: Number.parseFloat(paddingTop) + Number.parseFloat(paddingBottom),
    scrollContainers: [
      ...(html.scrollWidth > html.clientWidth + 1 && !clipsOverflow(html) && !clipsOverflow(body)
        ? ["the whole page, sideways"]
        : []),
      ...[body, ...visibleElements].filter(isScrollContainer).map(describeElement),
    ],
    smallTargets: visibleElements
      .filter((element) => element.matches(controlSelector))
      .flatMap(describeIfTooSmall),
    elementsWithBackground: [html, body].filter(hasBackground).map((element) => element.localName),
    hasColorScheme:
      document.querySelector("meta[name=color-scheme]") !== null ||
      getComputedStyle(html).colorScheme !== "normal",
    // Hit testing detects clipped text, and would skip elements with pointer-events: none.
    texts: withStyle("* { pointer-events: auto !important }", () =>
      [body, ...visibleElements].flatMap(collectTextRuns),
    ),
  };
}

/** Returns the view's rendered text, and whether it shows neither text nor graphics. */
export function readContent(): { text: string; isBlank: boolean } {
  // biome-ignore lint/performance/useDomNodeTextContent: only rendered text counts
  const text = document.body.innerText.trim();
  return { text, isBlank: !text && ![...document.body.querySelectorAll("*")].some(isGraphic) };
}

function isGraphic(element: Element): boolean {
  const hasOwnContent =
    element.matches(graphicSelector) || element.shadowRoot || element.localName.includes("-");
  const hasPseudoElement = ["::before", "::after"].some(
    (name) => getComputedStyle(element, name).content !== "none",
  );
  const hasBorder = getComputedStyle(element).borderWidth !== "0px";
  return (
    element.checkVisibility() &&
    Boolean(hasOwnContent || hasPseudoElement || hasBorder || hasBackground(element))
  );
}

const hiddenTextSheet = new CSSStyleSheet();
hiddenTextSheet.replaceSync(`
  * { -webkit-text-fill-color: transparent !important; transition: none !important }
  text, tspan { fill: transparent !important }`);

/** Makes all text transparent, so that a screenshot contains only the background. */
export function hideText(hide: boolean): void {
  toggleStyleSheet(hiddenTextSheet, hide);
}

function toggleStyleSheet(sheet: CSSStyleSheet, isEnabled: boolean): void {
  const others = document.adoptedStyleSheets.filter((other) => other !== sheet);
  document.adoptedStyleSheets = isEnabled ? [...others, sheet] : others;
}

function withStyle<T>(rules: string, read: () => T): T {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(rules);
  toggleStyleSheet(sheet, true);
  const value = read();
  toggleStyleSheet(sheet, false);
  return value;
}

function isVisible(element: Element): boolean {
  const { width, height } = element.getBoundingClientRect();
  const visible = element.checkVisibility({ opacityProperty: true, visibilityProperty: true });
  return visible && width > 1 && height > 1;
}

function clipsOverflow(element: Element): boolean {
  return /hidden|clip/.test(getComputedStyle(element).overflowX);
}

/** Only vertical scrolling counts: a horizontal carousel does not conflict with the conversation's. */
function isScrollContainer(element: Element): boolean {
  return (
    !element.matches("textarea, select") &&
    /auto|scroll/.test(getComputedStyle(element).overflowY) &&
    element.scrollHeight > element.clientHeight + 1
  );
}

function hasBackground(element: Element): boolean {
  const style = getComputedStyle(element);
  return parseColor(style.backgroundColor)[3] !== 0 || style.backgroundImage !== "none";
}

function describeIfTooSmall(control: Element): string[] {
  // WCAG exempts a link in a sentence.
  const inSentence =
    getComputedStyle(control).display.startsWith("inline") &&
    control.matches("a") &&
    control.parentElement?.textContent?.trim() !== control.textContent?.trim();
  if (inSentence || control.closest(inactiveSelector)) return [];
  const { width, height } = control.getBoundingClientRect();
  const labels = [...((control as HTMLInputElement).labels ?? [])];
  const isLarge = (element: Element): boolean => {
    const box = element.getBoundingClientRect();
    return Math.round(Math.min(box.width, box.height)) >= minTargetSize;
  };
  return [control, ...labels].some(isLarge) || hasExtendedHitArea(control)
    ? []
    : [`${describeElement(control)} (${Math.round(width)} by ${Math.round(height)} px)`];
}

/** Whether a control has a large enough hit area outside its box, as when ::after covers a card. */
function hasExtendedHitArea(control: Element): boolean {
  const { x, y, width, height } = control.getBoundingClientRect();
  const measureHitExtent = (dx: number, dy: number): number => {
    const isHit = (step: number): boolean =>
      document
        .elementsFromPoint(x + width / 2 + dx * step, y + height / 2 + dy * step)
        .includes(control);
    let step = 0;
    while (step < minTargetSize && isHit(step + 0.5)) step++;
    return step;
  };
  return (
    measureHitExtent(1, 0) + measureHitExtent(-1, 0) >= minTargetSize &&
    measureHitExtent(0, 1) + measureHitExtent(0, -1) >= minTargetSize
  );
}

function describeElement(element: Element): string {
  const { localName, id, classList } = element;
  if (id) return `${localName}#${id}`;
  if (classList[0]) return `${localName}.${classList[0]}`;
  const label = truncateText(
    (element.querySelector("option:checked") ?? element).textContent ?? "",
  );
  return label ? `${localName} "${label}"` : localName;
}

function truncateText(text: string): string {
  return [...text.trim().replace(/\s+/g, " ").slice(0, 60)].slice(0, 30).join("");
}

function collectTextRuns(element: Element): TextRun[] {
  if (element.closest(`${inactiveSelector}, [aria-hidden=true]`)) return [];
  const style = getComputedStyle(element);
  const textColor = element instanceof SVGElement ? style.fill : style.webkitTextFillColor;
  const [red = 0, green = 0, blue = 0, alpha = 0] = parseColor(textColor);
  if (alpha === 0) return []; // it is painted some other way, as with a gradient
  const size = Number.parseFloat(style.fontSize);
  const isLarge = size >= 24 || (size >= 18.66 && Number(style.fontWeight) >= 700);
  return [...element.childNodes].flatMap((node) => {
    const text = node instanceof Text ? truncateText(node.data) : "";
    if (!/[\p{L}\p{N}]/u.test(text)) return [];
    const range = new Range();
    range.selectNode(node);
    const [box] = range.getClientRects();
    if (!box) return [];
    const hitElements = document.elementsFromPoint(box.x + box.width / 2, box.y + box.height / 2);
    if (!hitElements.includes(element)) return [];
    return {
      text,
      color: [red, green, blue, alpha * computeOpacity(element)],
      box: [box.x, box.y, box.width, box.height],
      isLarge,
    };
  });
}

function computeOpacity(element: Element | null): number {
  return element
    ? Number(getComputedStyle(element).opacity) * computeOpacity(element.parentElement)
    : 1;
}

const canvas = new OffscreenCanvas(1, 1).getContext("2d", {
  willReadFrequently: true,
}) as OffscreenCanvasRenderingContext2D;

/** Converts any CSS color to sRGB by painting it. An invalid color is transparent. */
function parseColor(color: string): number[] {
  canvas.clearRect(0, 0, 1, 1);
  canvas.fillStyle = "transparent";
  canvas.fillStyle = color;
  canvas.fillRect(0, 0, 1, 1);
  return [...canvas.getImageData(0, 0, 1, 1).data].map((value) => value / 255);
}
