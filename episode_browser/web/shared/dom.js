/** Builds elements. Strings always become text nodes, so nothing from a dataset is ever read as markup. */

/** @typedef {Node | string | null | undefined | false} Child */

const ICONS = {
  play: "M8 5v14l11-7z",
  pause: "M9 5v14M15 5v14",
  back: "M14.5 6l-6 6 6 6",
  down: "M6 9.5l6 6 6-6",
  forward: "M9.5 6l6 6-6 6",
  first: "M17 6l-6 6 6 6M7 6v12",
  last: "M7 6l6 6-6 6M17 6v12",
  loop: "M17 3l3 3-3 3M4 12v-2a4 4 0 0 1 4-4h12M7 21l-3-3 3-3M20 12v2a4 4 0 0 1-4 4H4",
  enlarge: "M14 4h6v6M10 20H4v-6M20 4l-6 6M4 20l6-6",
  shrink: "M20 10h-6V4M4 14h6v6M14 10l6-6M10 14l-6 6",
  save: "M12 4v11M7.5 11l4.5 4.5 4.5-4.5M5 20h14",
  close: "M6 6l12 12M18 6L6 18",
  add: "M12 5v14M5 12h14",
  link: "M10 14a4 4 0 0 0 5.7 0l3-3a4 4 0 0 0-5.7-5.7l-1 1M14 10a4 4 0 0 0-5.7 0l-3 3a4 4 0 0 0 5.7 5.7l1-1",
  warning: "M12 4l9 16H3zM12 10v4M12 17v.1",
  error: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18M9 9l6 6M15 9l-6 6",
  info: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18M12 11v5M12 8v.1",
  note: "M4 20l1-4L16 5l3 3L8 19zM14 7l3 3",
  undo: "M8 5L4 9l4 4M4 9h10a5 5 0 0 1 0 10h-3",
  flip: "M8 20V4M4 8l4-4 4 4M16 4v16M12 16l4 4 4-4",
  swap: "M9 7a5 5 0 1 0 0 10A5 5 0 0 0 9 7M15 7a5 5 0 1 0 0 10 5 5 0 0 0 0-10",
  trim: "M6 3a3 3 0 1 0 0 6 3 3 0 0 0 0-6M6 15a3 3 0 1 0 0 6 3 3 0 0 0 0-6M8.2 8.2L20 20M8.2 15.8L20 4",
  segment: "M4 7h12l5 5-5 5H4z",
  person: "M12 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8M5 20a7 6 0 0 1 14 0",
  check: "M5 12.5l4.5 4.5L19 7",
  compare: "M4 5h6v14H4zM14 5h6v14h-6z",
  alike: "M10.5 4a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13M15.5 15.5L20 20",
  space: "M12 3l8 4.5v9L12 21l-8-4.5v-9zM4 7.5l8 4.5 8-4.5M12 12v9",
  settings: "M4 8h9M17 8h3M4 16h3M11 16h9M15 6v4M9 14v4",
  outcome: "M6 21V4M6 5h12l-3 4 3 4H6",
  cut: "M3 7h5v10H3M21 7h-5v10h5M12 4v3M12 10.5v3M12 17v3",
  tag: "M10 4L8 20M16 4l-2 16M5 9h15M4 15h15",
  rangeStart: "M11 5H7v14h4M12 12h6",
  rangeEnd: "M13 5h4v14h-4M6 12h6",
};

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Record<string, string | number | boolean | null | undefined>} attributes Or just a class name.
 * @param {...Child} children
 */
export function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(typeof attributes === "string" ? { class: attributes } : attributes)) {
    if (value || value === 0) element.setAttribute(name, value === true ? "" : String(value));
  }
  for (const child of children) if (child) element.append(child);
  return element;
}

/**
 * @param {Element} element
 * @param {Child[]} children
 */
export function fill(element, children) {
  const fragment = document.createDocumentFragment();
  for (const child of children) if (child) fragment.append(child);
  element.replaceChildren(fragment);
}

/**
 * Leaves the page alone if the text is the same, which at 30 steps a second is most of the time.
 * @param {Element} element
 * @param {string} text
 */
export function setText(element, text) {
  const node = element.firstChild;
  if (!(node instanceof Text)) element.textContent = text;
  else if (node.data !== text) node.data = text;
}

/** @param {keyof typeof ICONS} name */
export function icon(name) {
  const attributes = { viewBox: "0 0 24 24", "aria-hidden": "true", class: `eb-icon eb-icon-${name}` };
  return svg("svg", attributes, svg("path", { d: ICONS[name] }));
}

/** @type {(tag: string, attributes: Record<string, string | number>, ...children: (Node | string)[]) => SVGElement} */
export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/**
 * @param {Parameters<typeof el>[1]} attributes
 * @param {() => void} onClick
 * @param {...Child} children
 */
export function button(attributes, onClick, ...children) {
  const element = el("button", attributes, ...children);
  element.type = "button";
  element.addEventListener("click", onClick);
  return element;
}

/**
 * Returns a button for which a double click is one click. The second would repeat or reverse a change, or reach
 * whatever has come under the pointer meanwhile.
 * @type {typeof button}
 */
export function onceButton(attributes, onClick, ...children) {
  const element = button(attributes, () => {}, ...children);
  element.addEventListener("click", ({ detail }) => {
    if (detail > 1) return;
    if (detail === 1) ignoreRepeatedClicks();
    onClick();
  });
  return element;
}

function ignoreRepeatedClicks() {
  const ended = new AbortController();
  /** @param {MouseEvent} event */
  function ignore(event) {
    if (event.detail <= 1) return ended.abort();
    event.preventDefault();
    event.stopPropagation();
  }
  for (const type of /** @type {const} */ (["mousedown", "click", "dblclick"]))
    addEventListener(type, ignore, { capture: true, signal: ended.signal });
}

/**
 * @param {keyof typeof ICONS} name
 * @param {string} label
 * @param {() => void} onClick
 * @param {string} [key] Its shortcut, for the tooltip.
 */
export function iconButton(name, label, onClick, key) {
  const title = key ? `${label} (${key})` : label;
  return button({ class: "eb-icon-button", "aria-label": label, title }, onClick, icon(name));
}

/**
 * @param {string} title
 * @param {...Child} children
 */
export function dialog(title, ...children) {
  const close = iconButton("close", "Close", () => element.close());
  const header = el("header", {}, el("h2", {}, title), close);
  /** @type {HTMLDialogElement} */
  const element = el("dialog", { class: "eb-help", "aria-label": title }, header, ...children);
  // The second click of a double click on its opener may land beside it.
  element.addEventListener("click", ({ target, detail }) => target === element && detail < 2 && element.close());
  return element;
}

/**
 * Shows a dialog that is on the page only while it is open.
 * @param {HTMLDialogElement} element
 * @param {Element} beside Anything in the same component.
 */
export function showOnce(element, beside) {
  element.addEventListener("close", () => element.remove());
  beside.closest(".eb")?.appendChild(element).showModal();
}

/**
 * A row of buttons of which one is chosen.
 * @param {string} label
 * @param {Record<string, string>} options Value, then caption.
 * @param {(value: string) => void} onChoose
 */
export function choice(label, options, onChoose) {
  const buttons = Object.entries(options).map(([value, caption]) => button({ value }, () => onChoose(value), caption));
  return {
    element: el("div", { class: "eb-choice", role: "group", "aria-label": label }, ...buttons),
    /** @param {string} value */
    show(value) {
      for (const option of buttons) option.ariaPressed = String(option.value === value);
    },
  };
}

/** @type {(summary: Child, ...children: Child[]) => HTMLDetailsElement} */
export const fold = (summary, ...children) => el("details", "eb-fold", el("summary", {}, summary), ...children);

/**
 * @param {string[]} headings
 * @param {Child[][]} rows
 */
export function table(headings, rows) {
  const body = el("tbody");
  const cells = (/** @type {Child[]} */ row) =>
    row.map((cell, column) => (column ? el("td", {}, cell) : el("th", { scope: "row" }, cell)));
  for (const row of rows) body.append(el("tr", {}, ...cells(row)));
  const head = headings.length > 0 && el("thead", {}, el("tr", {}, ...headings.map((text) => el("th", {}, text))));
  return el("table", "eb-table", head, body);
}

/**
 * Calls `onChange` as each observed element scrolls into or out of view.
 * @param {AbortSignal} closed
 * @param {(element: Element, visible: boolean) => void} onChange
 */
export function visibilityObserver(closed, onChange) {
  const observer = new IntersectionObserver((entries) => {
    for (const entry of entries) onChange(entry.target, entry.isIntersecting);
  });
  closed.addEventListener("abort", () => observer.disconnect());
  return observer;
}

/**
 * @param {Element} element
 * @param {AbortSignal} closed
 * @param {() => void} react
 */
export function onResize(element, closed, react) {
  const observer = new ResizeObserver(() => requestAnimationFrame(() => closed.aborted || react()));
  observer.observe(element);
  closed.addEventListener("abort", () => observer.disconnect());
}

/** @param {() => void} act */
export const afterPaint = (act) => requestAnimationFrame(() => setTimeout(act));

/**
 * Whether the theme is dark, going by the colour of the element's text.
 * @param {Element} element
 */
export function isDark(element) {
  const [red, green, blue] = (getComputedStyle(element).color.match(/[\d.]+/g) ?? []).map(Number);
  return red + green + blue > 384;
}

/**
 * @param {Blob} content
 * @param {string} name
 */
export function saveFile(content, name) {
  const href = URL.createObjectURL(content);
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 10_000);
}
