// Running the program, and comparing two pipelines.

import { type App, setup } from "./app.ts";
import { byId, figure, fill, h, listing, sentence, setValue, text } from "./dom.ts";
import { CacheChooser, missesOf } from "./misses.ts";
import { describe, PipelineEditor } from "./pipeline.ts";
import type { Program, Run, RunRequest } from "./protocol.ts";
import { level, type Recipe } from "./state.ts";

/** A button that runs some pipelines' results and then stops them, and the place where their outcomes go. */
class Runner {
  readonly #app: App;
  readonly #outcomes: HTMLElement;
  readonly #recipes: () => Recipe[];
  #asked = "";
  #running = false;

  constructor(app: App, start: HTMLButtonElement, outcomes: HTMLElement, recipes: () => Recipe[]) {
    this.#app = app;
    this.#outcomes = outcomes;
    this.#recipes = recipes;
    const label = start.textContent;
    start.onclick = async () => {
      app.runner.stop();
      if (this.#running) return;
      [this.#running, start.textContent] = [true, "Stop"];
      await this.#run();
      [this.#running, start.textContent] = [false, label];
    };
  }

  /** Outcomes that no longer belong to what is on show are cleared. */
  check(): void {
    if (this.#asked === JSON.stringify(this.#request())) return;
    this.#asked = "";
    if (this.#running) this.#app.runner.stop();
    fill(this.#outcomes);
  }

  #request(): RunRequest {
    const { state } = this.#app;
    return {
      setup: setup(state),
      recipes: this.#recipes(),
      values: Object.fromEntries(state.values),
      input: state.input,
      cache: state.cache,
    };
  }

  async #run(): Promise<void> {
    const request = this.#request();
    this.#asked = JSON.stringify(request);
    fill(this.#outcomes, h("p", { className: "quiet" }, "Running…"));
    try {
      const runs = await this.#app.runner.ask("run", request);
      const names = request.recipes.map((recipe) =>
        recipe.level === 0 && !recipe.machine ? "As written" : describe(recipe),
      );
      fill(this.#outcomes, ...runs.map((run, n) => outcome(names[n] ?? "", run, request.cache !== null)));
    } catch (error) {
      fill(this.#outcomes, this.#asked !== "" && h("p", { className: "failure" }, ...sentence(error)));
    }
  }
}

function outcome(name: string, run: Run, withMisses: boolean): HTMLElement {
  const { printed, results, executed, machine, failure } = run;
  const output = printed + results.join("\n");
  const counts = machine
    ? [" instructions in ", figure(machine.cycles), " cycles, with ", figure(machine.stalls), " stalled"]
    : [" executed"];
  return h(
    "section",
    { className: "card" },
    h("h3", {}, name),
    h("p", { className: "count" }, figure(executed), ...counts),
    withMisses && missesOf(run),
    output !== "" && h("pre", { tabIndex: 0 }, output),
    failure && h("p", { className: "failure" }, ...text(failure)),
    machine && h("details", {}, h("summary", {}, "The assembly"), h("pre", { tabIndex: 0 }, machine.assembly)),
  );
}

export class Runs {
  readonly #app: App;
  readonly #runner: Runner;
  readonly #cache: CacheChooser;
  readonly #input = byId("input", "textarea");
  readonly #values = byId("values", "div");
  #fields = "";

  constructor(app: App) {
    this.#app = app;
    const recipes = () => [level(0), app.state.recipe];
    this.#runner = new Runner(app, byId("start", "button"), byId("outcomes", "div"), recipes);
    this.#cache = new CacheChooser(app);
    this.#input.oninput = () => app.update({ input: this.#input.value });
  }

  async show(program: Promise<Program>): Promise<void> {
    // Even if the program has errors: a key in a field that still held another's inputs would save those.
    this.#showInputs();
    const { inputs } = await program;
    if (this.#fields !== JSON.stringify(inputs)) fill(this.#values, ...inputs.map((input) => this.#field(input)));
    this.#fields = JSON.stringify(inputs);
    this.#showInputs();
    this.#runner.check();
  }

  #showInputs(): void {
    const { values, input } = this.#app.state;
    for (const field of this.#values.querySelectorAll("input")) setValue(field, new Map(values).get(field.name) ?? "");
    setValue(this.#input, input);
    this.#cache.show();
  }

  #field({ name, type, array }: Program["inputs"][number]): HTMLElement {
    const field = h("input", { name, placeholder: array ? "0, 0, …" : "0", spellcheck: false, autocapitalize: "off" });
    field.oninput = () => this.#app.update({ values: [...new Map(this.#app.state.values).set(name, field.value)] });
    field.onkeydown = ({ key }) => {
      if (key === "Enter") byId("start", "button").click();
    };
    const about = h("span", {}, h("code", {}, name), h("small", {}, ` ${type}${array ? " array" : ""}`));
    return h("label", { className: "field" }, about, field);
  }
}

export class Compare {
  readonly #app: App;
  readonly #runner: Runner;
  readonly #other: PipelineEditor;

  constructor(app: App) {
    this.#app = app;
    this.#runner = new Runner(app, byId("race", "button"), byId("counts", "div"), () => this.#recipes());
    this.#other = new PipelineEditor(byId("other", "div"), app.catalogue, (other) => app.update({ other }));
  }

  async show(program: Promise<Program>): Promise<void> {
    const { state, engine } = this.#app;
    this.#runner.check();
    this.#other.show(state.other);
    const recipes = this.#recipes();
    const [{ levels }, sides] = await Promise.all([program, engine.ask("compare", { setup: setup(state), recipes })]);
    this.#other.show(this.#app.state.other, levels);
    const cards = ([0, 1] as const).map((n) => {
      const costs = h("ul", { className: "costs" }, ...sides[n].costs.map((cost) => h("li", {}, cost)));
      return h("section", { className: "card" }, h("h3", {}, describe(recipes[n])), costs, listing(sides[n].lines));
    });
    fill(byId("sides", "div"), ...cards);
  }

  #recipes(): [Recipe, Recipe] {
    const { recipe, other } = this.#app.state;
    return [recipe, { ...other, aliasing: recipe.aliasing }];
  }
}
