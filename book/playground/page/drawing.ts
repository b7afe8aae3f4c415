// A picture in a pane that scrolls. SVG text is slow to lay out, so the page holds only the pieces that are in view.

import { type Edges, fill, h, light, reveal, sentence } from "./dom.ts";
import type { Box, Picture, Piece } from "./protocol.ts";

/** How far beyond the pane to draw, in pixels, so that scrolling shows no gap. */
const MARGIN = 120;

export class Drawing {
  readonly #pane: HTMLElement;
  /** What a screen reader calls the next picture. */
  label: string;
  #svg: SVGSVGElement | undefined;
  #pieces: Piece[] = [];
  #drawn = "";
  #lit = new Set<number>();

  constructor(pane: HTMLElement, label: string) {
    this.#pane = pane;
    this.label = label;
    pane.onscroll = () => this.#draw();
    new ResizeObserver(() => this.#draw()).observe(pane);
  }

  show(picture: Picture, lit = new Set<number>()): void {
    this.#drawn = "";
    if ("refusal" in picture) {
      this.#svg = undefined;
      fill(this.#pane, h("p", { className: "quiet" }, ...sentence(picture.refusal)));
      return;
    }
    // The markup is do10's own, with a program's text escaped in it.
    this.#pane.innerHTML = picture.frame;
    const svg = this.#pane.firstElementChild as SVGSVGElement;
    Object.assign(svg, { role: "img", ariaLabel: this.label });
    // It shrinks to fit, but only while it can still be read.
    const { width } = svg.viewBox.baseVal;
    svg.style.width = `clamp(${0.65 * width}px, 100%, ${0.95 * width}px)`;
    [this.#svg, this.#pieces] = [svg, picture.pieces];
    this.light(lit);
  }

  /** Lights these statements, and scrolls to the first. */
  light(lit: Set<number>): void {
    this.#lit = lit;
    this.scrollTo(lit);
  }

  scrollTo(wanted: Set<number>): void {
    const first = this.#pieces.find(({ stmts }) => stmts.some((stmt) => wanted.has(stmt)));
    if (first && this.#svg) reveal(this.#pane, onScreen(this.#svg)(first.box));
    this.#draw();
  }

  #draw(): void {
    if (!this.#svg) return;
    const [pane, place] = [this.#pane.getBoundingClientRect(), onScreen(this.#svg)];
    const isNear = ({ left, top, right, bottom }: Edges) =>
      Math.max(left - pane.right, pane.left - right, top - pane.bottom, pane.top - bottom) < MARGIN;
    const near = this.#pieces.filter(({ box }) => isNear(place(box)));
    const markup = near.map((piece) => piece.markup).join("");
    if (markup !== this.#drawn) this.#svg.innerHTML = markup;
    this.#drawn = markup;
    light(this.#svg, this.#lit);
  }
}

function onScreen(svg: SVGSVGElement): (box: Box) => Edges {
  const { x, y, width } = svg.getBoundingClientRect();
  const scale = width / svg.viewBox.baseVal.width;
  return ([left, top, right, bottom]) => ({
    left: x + scale * left,
    top: y + scale * top,
    right: x + scale * right,
    bottom: y + scale * bottom,
  });
}
