// An analysis, step by step.

import { type App, analysisRequest } from "./app.ts";
import { byId, fill, h, option, part, text } from "./dom.ts";
import { Drawing } from "./drawing.ts";
import type { Analysis, Catalogue, Phase } from "./protocol.ts";
import { END } from "./state.ts";

const SWITCHES: Record<string, string> = {
  "--typed": "With types",
  "--per": "Each statement",
  "--bits": "As bits",
  "--undefined": "Undefined at entry",
  "--entry-exit": "Entry-to-exit edge",
  "--separate-loops": "Separate loops",
  "--munch": "Maximal munch",
};

/** Each menu's label, and its values with theirs. The default has no value. */
const MENUS: Record<string, [string, Record<string, string>]> = {
  "--solver": ["Solver", { "": "by rounds", worklist: "by a worklist" }],
  "--order": [
    "Order of the blocks",
    {
      "": "with the flow",
      listing: "first to last",
      "reverse-listing": "last to first",
      postorder: "in postorder",
      "reverse-postorder": "in reverse postorder",
    },
  ],
  "--form": ["Form", { "": "pruned", "semi-pruned": "semi-pruned", minimal: "minimal" }],
};

const ANSWER = { round: END, step: END };

/** What to call the program without the user's passes, and with them. */
function subjectsOf(view: Catalogue["views"][number] | undefined): [string, string] {
  // A view of how a pass works stops the passes where they reach that one.
  if (view?.midway) return ["with no other passes", "amid the passes"];
  if (view?.fortran) return ["as written", "after the passes on loop nests"];
  return ["before the passes", "after the passes"];
}

export class Analyse {
  readonly #app: App;
  readonly #view = byId("view", "select");
  readonly #subject = byId("subject", "select");
  readonly #slider = byId("round", "input");
  readonly #phase = byId("phase", "select");
  readonly #registers = byId("registers", "select");
  readonly #drawing = new Drawing(byId("drawing", "div"), "The analysis, drawn");
  #phases: Phase[] = [];

  constructor(app: App) {
    this.#app = app;
    fill(this.#view, ...app.catalogue.views.map((view) => option(view.name, view.title)));
    this.#view.onchange = () => app.update({ view: this.#view.value, ...ANSWER });
    this.#subject.onchange = () => app.update({ optimised: this.#subject.value === "after" });
    this.#registers.append(...[2, 3, 4, 5, 6, 7, 8].map((count) => option(count, `${count} registers`)));
    this.#registers.onchange = () => app.update({ registers: Number(this.#registers.value) || null });
    this.#phase.onchange = () => app.update({ round: Number(this.#phase.value), step: 0 });
    this.#slider.oninput = () => this.#go(this.#slider.valueAsNumber);
    byId("round-first", "button").onclick = () => this.#go(0);
    byId("round-back", "button").onclick = () => this.#advance(-1);
    byId("round-forward", "button").onclick = () => this.#advance(1);
    byId("round-last", "button").onclick = () => this.#go(END);
    document.addEventListener("keydown", (event) => {
      const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      const isTaken = (event.target as Element).closest("input, select, textarea, .cm-editor, .chips, #drawing");
      if (by && !isTaken && !event.altKey && !event.metaKey && app.state.tab === "analyse") this.#advance(by);
    });
  }

  async show(): Promise<void> {
    const { state, catalogue, engine } = this.#app;
    this.#view.value = state.view;
    this.#subject.value = state.optimised ? "after" : "before";
    this.#registers.value = String(state.registers ?? "");
    const view = catalogue.views.find((view) => view.name === state.view);
    const offered = view?.options ?? [];
    this.#subject.hidden = view?.source ?? false;
    const subjects = subjectsOf(view);
    for (const [n, choice] of [...this.#subject.options].entries()) choice.text = subjects[n] ?? "";
    const [unchosen] = this.#registers.options;
    if (unchosen) unchosen.text = view?.midway ? "as many as the pass has" : "no allocation";
    this.#registers.hidden = !offered.includes("--registers");
    fill(byId("switches", "div"), ...offered.map((name) => this.#switch(name) ?? this.#menu(name)));

    const analysis = await engine.ask("analyse", analysisRequest(state));
    if (offered.includes("--shade")) this.#showShading(analysis.members);
    fill(byId("caption", "p"), ...text(analysis.caption));
    fill(byId("facts", "div"), ...analysis.parts.map(part));
    this.#showPosition(analysis, state.round === this.#app.state.round && state.step === this.#app.state.step);
    byId("drawn", "div").classList.toggle("wide", Boolean(view?.midway || view?.fortran));
    byId("drawn", "div").hidden = !analysis.picture;
    if (!analysis.picture) return;
    this.#drawing.show(analysis.picture);
    this.#drawing.scrollTo(new Set(analysis.lit));
  }

  #switch(name: string): HTMLElement | null {
    const { options } = this.#app.state;
    const checked = options.includes(name);
    const onchange = () =>
      this.#app.update({ options: checked ? options.filter((o) => o !== name) : [...options, name] });
    const label = SWITCHES[name];
    return label
      ? h("label", {}, h("input", { id: `switch${name}`, type: "checkbox", checked, onchange }), label)
      : null;
  }

  /** Its choices come from the analysis, so it is added once that has been made. */
  #showShading(members: string[]): void {
    document.getElementById("menu--shade")?.remove();
    const chosen = this.#app.state.options.flatMap((given) => given.match(/^--shade=(.*)/)?.[1] ?? []);
    const choices = [...new Set([...members, ...chosen])].map((member) => [member, `shade ${member}`]);
    const menu = this.#menu("--shade", ["Shading", Object.fromEntries([["", "no shading"], ...choices])]);
    if (menu && choices.length > 0) byId("switches", "div").append(menu);
  }

  #menu(name: string, entries = MENUS[name]): HTMLElement | null {
    if (!entries) return null;
    const [[ariaLabel, values], { options, round }] = [entries, this.#app.state];
    const isOwn = (given: string) => given.startsWith(`${name}=`);
    const menu = h("select", { id: `menu${name}`, ariaLabel });
    // Keys that look like numbers would otherwise come ahead of the default.
    const listed = Object.entries(values).sort(([a], [b]) => Number(b === "") - Number(a === ""));
    menu.append(...listed.map(([value, label]) => option(value, label)));
    menu.value = options.find(isOwn)?.slice(name.length + 1) ?? "";
    menu.onchange = () => {
      const chosen = menu.value ? [`${name}=${menu.value}`] : [];
      // The steps are others now. A solver or an order shows in nothing else, so they start again.
      const position = name === "--shade" || (round === END && name === "--form") ? ANSWER : { round: 0, step: 0 };
      this.#app.update({ options: [...options.filter((given) => !isOwn(given)), ...chosen], ...position });
    };
    return menu;
  }

  /** `isCurrent` unless the user has moved on since this was asked for. */
  #showPosition({ phases, at }: Analysis, isCurrent: boolean): void {
    this.#phases = phases;
    byId("rounds", "div").hidden = phases.length === 0;
    const total = this.#before(phases.length);
    const index = at ? this.#before(at[0]) + at[1] : total;
    this.#slider.max = String(total);
    if (isCurrent) this.#slider.valueAsNumber = index;
    const place = at ? `Step ${index + 1} of ${total}` : `After ${total} ${total === 1 ? "step" : "steps"}`;
    this.#slider.ariaValueText = place;
    fill(byId("round-place", "span"), place);
    fill(this.#phase, ...phases.map(({ title }, round) => option(round, title)), option(END, "The answer"));
    this.#phase.value = String(at?.[0] ?? END);
  }

  /** How many steps come before a phase. */
  #before(round: number): number {
    return this.#phases.slice(0, round).reduce((sum, { steps }) => sum + steps, 0);
  }

  #advance(by: number): void {
    this.#slider.valueAsNumber += by;
    this.#go(this.#slider.valueAsNumber);
  }

  #go(index: number): void {
    const round = this.#phases.findIndex((_, round) => index < this.#before(round + 1));
    this.#app.update(round < 0 ? ANSWER : { round, step: index - this.#before(round) });
  }
}
