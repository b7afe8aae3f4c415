// An analysis, round by round.

import { type App, analysisRequest } from "./app.ts";
import { byId, fill, h, option, part, text } from "./dom.ts";
import { Drawing } from "./drawing.ts";
import type { Analysis } from "./protocol.ts";
import { END } from "./state.ts";

const SWITCHES: Record<string, string> = {
  "--typed": "With types",
  "--per": "Each statement",
  "--undefined": "Undefined at entry",
  "--entry-exit": "Entry-to-exit edge",
  "--separate-loops": "Separate loops",
};

export class Analyse {
  readonly #app: App;
  readonly #view = byId("view", "select");
  readonly #subject = byId("subject", "select");
  readonly #slider = byId("round", "input");
  readonly #registers = byId("registers", "select");
  readonly #drawing = new Drawing(byId("drawing", "div"), "The analysis's answer, drawn");
  #analysis: Analysis | undefined;

  constructor(app: App) {
    this.#app = app;
    fill(this.#view, ...app.catalogue.views.map((view) => option(view.name, view.title)));
    this.#view.onchange = () => app.update({ view: this.#view.value, round: END });
    this.#subject.onchange = () => app.update({ optimised: this.#subject.value === "after" });
    this.#registers.append(...[2, 3, 4, 5, 6, 7, 8].map((count) => option(count, `${count} registers`)));
    this.#registers.onchange = () => app.update({ registers: Number(this.#registers.value) || null });
    this.#slider.oninput = () => this.#go(this.#slider.valueAsNumber);
    byId("round-back", "button").onclick = () => this.#go(this.#slider.valueAsNumber - 1);
    byId("round-forward", "button").onclick = () => this.#go(this.#slider.valueAsNumber + 1);
  }

  async show(): Promise<void> {
    const { state, catalogue, engine } = this.#app;
    this.#view.value = state.view;
    this.#subject.value = state.optimised ? "after" : "before";
    this.#registers.value = String(state.registers ?? "");
    const view = catalogue.views.find((view) => view.name === state.view);
    const offered = view?.options ?? [];
    this.#subject.hidden = view?.source ?? false;
    this.#registers.hidden = !offered.includes("--registers");
    fill(byId("switches", "div"), ...offered.map((name) => this.#switch(name)));

    const analysis = await engine.ask("analyse", analysisRequest(state));
    this.#analysis = analysis;
    fill(byId("caption", "p"), ...text(analysis.caption));
    fill(byId("facts", "div"), ...analysis.parts.map(part));
    byId("rounds", "div").hidden = analysis.rounds.length === 0;
    byId("drawn", "div").hidden = !analysis.picture;
    byId("final", "h3").hidden = analysis.rounds.length === 0;
    this.#showRound();
    if (analysis.picture) this.#drawing.show(analysis.picture);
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

  #go(round: number): void {
    this.#app.note({ round: round >= Number(this.#slider.max) ? END : Math.max(round, 0) });
    this.#showRound();
  }

  #showRound(): void {
    const rounds = this.#analysis?.rounds ?? [];
    const last = Math.max(rounds.length - 1, 0);
    const round = Math.min(this.#app.state.round, last);
    this.#slider.max = String(last);
    this.#slider.valueAsNumber = round;
    fill(byId("round-facts", "div"), ...(rounds[round] ?? []).map(part));
  }
}
