// The cache that a run counts misses in, and what it counted.

import type { App } from "./app.ts";
import { byId, figure, h, setValue } from "./dom.ts";
import type { Misses, Run, Tally } from "./protocol.ts";

/** So small that matrices of 32 by 32 do not fit, and a run that shows it is quick. */
const FIRST_CACHE = "1k,32,2";

export class CacheChooser {
  readonly #app: App;
  readonly #box = byId("count-misses", "input");
  readonly #shape = byId("cache", "input");

  constructor(app: App) {
    this.#app = app;
    this.#shape.value = FIRST_CACHE;
    this.#box.onchange = () => app.update({ cache: this.#box.checked ? this.#shape.value : null });
    this.#shape.oninput = () => app.update({ cache: this.#shape.value });
    this.#shape.onkeydown = ({ key }) => {
      if (key === "Enter") byId("start", "button").click();
    };
  }

  show(): void {
    const { cache } = this.#app.state;
    this.#box.checked = cache !== null;
    this.#shape.disabled = cache === null;
    if (cache !== null) setValue(this.#shape, cache);
  }
}

/** For a run that was asked to count them. */
export function missesOf({ misses }: Run): HTMLElement {
  if (!misses) return h("p", { className: "quiet" }, "Cache misses are counted in 3AC, and this is machine code.");
  const total = h("p", { className: "count" }, figure(misses.total.misses), " cache misses ");
  total.append(h("small", {}, `(${misses.cache})`));
  return h("div", { className: "misses" }, total, misses.arrays.length > 0 && table(misses));
}

function table({ arrays, total }: Misses): HTMLElement {
  const headings = ["array", "accesses", "misses", "miss rate"].map((heading) => h("th", { scope: "col" }, heading));
  const rows = arrays.map((tally) => row(h("code", {}, tally.name), tally));
  const head = h("thead", {}, h("tr", {}, ...headings));
  return h("table", {}, head, h("tbody", {}, ...rows), h("tfoot", {}, row(total.name, total)));
}

function row(name: Node | string, { accesses, misses, rate }: Tally): HTMLElement {
  const cells = [name, accesses.toLocaleString("en-GB"), misses.toLocaleString("en-GB"), rate];
  return h("tr", {}, ...cells.map((cell) => h("td", {}, cell)));
}
