// The labs' paper questions.

import { type App, isDark } from "./app.ts";
import { button, byId, fill, h, option, part, setValue, text } from "./dom.ts";
import { Drawing } from "./drawing.ts";
import type { Posed, Question } from "./protocol.ts";
import { END } from "./state.ts";
import { keep, recall } from "./storage.ts";

export class Labs {
  readonly #app: App;
  readonly #lab = byId("lab", "select");
  readonly #seed = byId("seed", "input");
  #shown = "";
  #fields = new Map<string, HTMLTextAreaElement>();

  constructor(app: App) {
    this.#app = app;
    fill(this.#lab, ...app.catalogue.labs.map((lab) => option(lab.number, lab.heading)));
    this.#lab.onchange = () => app.update({ lab: Number(this.#lab.value), answers: [] });
    this.#seed.max = String(END);
    this.#seed.onchange = () =>
      this.#seed.reportValidity() && app.update({ seed: this.#seed.valueAsNumber, answers: [] });
  }

  /** Each question on show, with what has been typed for it. */
  answers(): [string, string][] {
    return [...this.#fields].map(([id, field]) => [id, field.value]);
  }

  async show(): Promise<void> {
    const { lab, seed, answers } = this.#app.state;
    const request = { lab, seed, dark: isDark() };
    if (this.#shown === JSON.stringify([request, answers])) return;
    setValue(this.#lab, lab);
    setValue(this.#seed, seed);
    const posed = await this.#app.engine.ask("pose", request);
    this.#shown = JSON.stringify([request, answers]);
    this.#fields = new Map();

    const exercises = posed.exercises.map(({ program, graph, questions }) => {
      const pane = h("div", { className: "picture" });
      if (graph) new Drawing(pane, "The control-flow graph").show(graph);
      const given = [graph && pane, h("pre", { tabIndex: 0 }, program)];
      // The program is part of the key, so that answers never appear under one that they were not written for.
      const key = (id: string) => `answer.${lab}.${seed}.${id}.${program}`;
      const asked = questions.map((question) => this.#question(posed, question, key(question.id)));
      return h(
        "div",
        { className: "exercise" },
        h("div", { className: "card given" }, ...given),
        h("div", {}, ...asked),
      );
    });
    fill(byId("exercises", "div"), ...exercises);
  }

  #question({ problem }: Posed, { id, points, prompt, format, blank }: Question, key: string): HTMLElement {
    const { engine, state, say } = this.#app;
    const [own, linked] = [recall(key), new Map(state.answers).get(id)];
    const field = h("textarea", { id: `answer-${id}`, spellcheck: false, autocapitalize: "off", wrap: "off" });
    const score = h("span", { className: "score" }, `${points} ${points === 1 ? "point" : "points"}`);
    const feedback = h("div", { className: "feedback", ariaLive: "polite" });
    const hints = h("ol", { className: "hints", ariaLive: "polite" });
    this.#fields.set(id, field);

    const fit = () => {
      field.rows = Math.max(field.value.split("\n").length, blank ? 1 : 5);
    };
    const save = () => {
      fit();
      if (!keep(key, field.value)) say("this browser will not keep your answers; use Copy link to save them");
    };
    field.value = own ?? linked ?? blank;
    fit();
    if (own === null && field.value !== blank) save();
    field.oninput = () => {
      save();
      score.className = "score stale";
    };

    const answer = () => ({ problem, question: id, answers: this.answers() });
    const check = async () => {
      const marked = await engine.ask("mark", answer());
      score.className = `score ${marked.right ? "right" : "wrong"}`;
      fill(score, `${marked.right ? "Right: " : ""}${marked.score} of ${points}`);
      fill(feedback, ...marked.feedback.map(part));
    };
    const hint = async () => {
      const given = (await engine.ask("hint", answer())).slice(0, hints.children.length + 1);
      fill(hints, ...given.map((words) => h("li", {}, ...text(words))));
    };
    field.onkeydown = (event) => {
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) check().catch(say);
    };

    // A link's answer replaces the student's own only when asked to.
    const take = button("Replace mine with the link's answer", () => {
      field.value = linked ?? field.value;
      field.dispatchEvent(new Event("input"));
      take.remove();
    });
    const actions = [
      button("Check", () => check().catch(say), { className: "primary" }),
      button("Hint", () => hint().catch(say)),
      linked !== undefined && linked !== field.value && take,
    ];
    return h(
      "section",
      { className: "card question" },
      h("label", { htmlFor: field.id }, ...text(prompt)),
      h("p", { className: "quiet" }, ...text(format)),
      field,
      h("div", { className: "bar" }, ...actions, score),
      feedback,
      hints,
    );
  }
}
