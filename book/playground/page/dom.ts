// Making elements. Strings always become text nodes, never markup.

import type { Line, Mark, Part, Text } from "./protocol.ts";

type Child = Node | string | null | false;
type Tags = HTMLElementTagNameMap;

const present = (children: Child[]) => children.filter((child) => child !== null && child !== false);

export function h<Tag extends keyof Tags>(tag: Tag, properties: Partial<Tags[Tag]> = {}, ...children: Child[]) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...present(children));
  return element as Tags[Tag];
}

export function byId<Tag extends keyof Tags>(id: string, tag: Tag): Tags[Tag] {
  const element = document.querySelector<Tags[Tag]>(`${tag}#${id}`);
  if (!element) throw new Error(`the page has no ${tag}#${id}`);
  return element;
}

/** Replaces an element's children. The focus passes to the new element with the same id. */
export function fill(parent: Element, ...children: Child[]): void {
  const focused = parent.contains(document.activeElement) ? document.activeElement?.id : undefined;
  parent.replaceChildren(...present(children));
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

export const option = (value: string | number, label: string) => h("option", { value: String(value) }, label);

export const figure = (count: number) => h("strong", {}, count.toLocaleString("en-GB"));

export function button(label: string, onclick: () => void, properties: Partial<HTMLButtonElement> = {}) {
  return h("button", { type: "button", onclick, ...properties }, label);
}

export function offerFile(name: string, contents: string): void {
  // Without a type of its own, a browser may add .txt to the name.
  const href = URL.createObjectURL(new Blob([contents], { type: "application/octet-stream" }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Leaves a field alone if it already has the value, so that the caret stays put. */
export function setValue(field: { value: string }, value: string | number): void {
  if (field.value !== String(value)) field.value = String(value);
}

const STYLES = { code: "code", strong: "strong", faint: "small" } as const;

export function text(pieces: Text): Child[] {
  return pieces.map(([style, words]) => (style === "prose" ? words : h(STYLES[style], {}, words)));
}

/** An error as a sentence, in which `backticks` mark code. */
export function sentence(error: unknown): Child[] {
  const words = String(error).replace(/^[a-z](?!o10)/, (first) => first.toUpperCase());
  return text(`${words}.`.split("`").map((piece, n) => [n % 2 ? "code" : "prose", piece]));
}

const SIGNS: Record<Mark, string> = { same: " ", added: "+", removed: "−", moved: ">", changed: "~" };

function line({ stmt, label, code, mark }: Line, labelWidth: number): HTMLElement {
  const margin = h("span", {}, ` ${SIGNS[mark]}${label.padStart(labelWidth)} `);
  const row = h("div", { className: `line ${mark}` }, margin, mark === "removed" ? h("del", {}, code) : code);
  if (mark !== "same") row.title = mark;
  if (stmt !== null) row.dataset.stmts = String(stmt);
  return row;
}

const RUN = 12;

/** A listing's lines, in runs that the browser lays out only when they come into view. */
export function runs(lines: Line[]): HTMLElement[] {
  const labelWidth = lines.some(({ label }) => label)
    ? lines.reduce((most, { label }) => Math.max(most, label.length), 5)
    : 0;
  return Array.from({ length: Math.ceil(lines.length / RUN) }, (_, n) => {
    const some = lines.slice(n * RUN, (n + 1) * RUN);
    const run = h("div", { className: "run" }, ...some.map((each) => line(each, labelWidth)));
    const columns = Math.max(...some.map(({ code }) => code.length));
    run.style.containIntrinsicSize = `${columns}ch ${some.length}lh`;
    return run;
  });
}

export const listing = (lines: Line[]) => h("div", { className: "listing", tabIndex: 0 }, ...runs(lines));

export function part(part: Part): HTMLElement {
  switch (part.kind) {
    case "heading":
      return h("h3", {}, ...text(part.text));
    case "prose":
      return h("p", {}, ...text(part.text));
    case "points":
      return h("ul", {}, ...part.points.map((point) => h("li", {}, ...text(point))));
    case "listing":
      return listing(part.lines);
    case "table": {
      const head = h("tr", {}, ...part.headings.map((heading) => h("th", { scope: "col" }, heading)));
      const rows = part.rows.map((row) =>
        h("tr", {}, ...row.map((cell) => h("td", { className: cell.changed ? "changed" : "" }, ...text(cell.text)))),
      );
      return h(
        "div",
        { className: "table", tabIndex: 0 },
        h("table", {}, h("thead", {}, head), h("tbody", {}, ...rows)),
      );
    }
  }
}

export const stmtOf = (element: Element) => Number(element.getAttribute("data-stmts"));

/** Lights these statements, and puts out the rest. */
export function light(root: Element, lit: Set<number>): void {
  for (const each of root.querySelectorAll("[data-stmts]")) each.classList.toggle("lit", lit.has(stmtOf(each)));
}

export type Edges = Record<"left" | "top" | "right" | "bottom", number>;

/** Scrolls a pane, and nothing around it, until a part of it can be seen. */
export function reveal(pane: Element, inner: Edges): void {
  const outer = pane.getBoundingClientRect();
  if (inner.top < outer.top || inner.bottom > outer.bottom) pane.scrollTop += inner.top - outer.top - outer.height / 2;
  if (inner.left < outer.left || inner.left > outer.right - 80) pane.scrollLeft += inner.left - outer.left - 24;
}
