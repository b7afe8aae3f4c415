// Starts the page, and shows the state each time that it changes.

import "./style.css";
import { Analyse } from "./analyse.ts";
import { type App, setup } from "./app.ts";
import { byId, fill, option, sentence, setValue } from "./dom.ts";
import { Editor } from "./editor.ts";
import { Engine } from "./engine.ts";
import { followTheme, offerDownloads, offerLink } from "./header.ts";
import { Labs } from "./labs.ts";
import { describe, PipelineEditor } from "./pipeline.ts";
import type { Catalogue, Program } from "./protocol.ts";
import { Compare, Runs } from "./runs.ts";
import { examples, fromExample, fromFragment, initial, LANGUAGES, type State, toFragment } from "./state.ts";
import { Steps } from "./steps.ts";
import { keep, recall } from "./storage.ts";

/** In milliseconds. */
const SAVE_AFTER = 250;
const SAY_FOR = 6000;

class Page implements App {
  state = initial();
  readonly catalogue: Catalogue;
  readonly engine: Engine;
  readonly runner: Engine;
  readonly #editor: Editor;
  readonly #pipeline: PipelineEditor;
  readonly #steps: Steps;
  readonly #labs: Labs;
  readonly #panels: Record<Exclude<State["tab"], "labs">, { show(program: Promise<Program>): Promise<void> }>;
  #busy = false;
  #edited = false;
  #saving = 0;
  #saying = 0;

  constructor(catalogue: Catalogue, engine: Engine, runner: Engine) {
    this.catalogue = catalogue;
    this.engine = engine;
    this.runner = runner;
    const onEdit = (text: string) => {
      this.#edited = true;
      this.update({ text, selected: [] });
    };
    this.#editor = new Editor(onEdit, (line) => this.#steps.selectAt(line));
    this.#pipeline = new PipelineEditor(byId("pipeline", "div"), catalogue, (recipe) => this.update({ recipe }));
    this.#steps = new Steps(this, this.#editor);
    this.#labs = new Labs(this);
    this.#panels = { steps: this.#steps, analyse: new Analyse(this), run: new Runs(this), compare: new Compare(this) };
    this.#listen();
    offerLink(this, () => this.#labs.answers());
    offerDownloads(this);
  }

  /** Shows what the address holds or, if it holds nothing, the program that was last edited. */
  async open(): Promise<void> {
    try {
      this.update(await fromFragment(location.hash.slice(1) || (recall("draft") ?? "")));
    } catch (error) {
      this.say(error);
      this.#refresh();
    }
  }

  update(change: Partial<State>): void {
    this.note(change);
    this.#refresh();
  }

  note(change: Partial<State>): void {
    this.state = { ...this.state, ...change };
    clearTimeout(this.#saving);
    this.#saving = window.setTimeout(() => this.#save(), SAVE_AFTER);
  }

  readonly say = (message: unknown): void => {
    fill(byId("notice", "p"), ...sentence(message));
    clearTimeout(this.#saying);
    this.#saying = window.setTimeout(() => fill(byId("notice", "p")), SAY_FOR);
  };

  async #save(): Promise<void> {
    const edited = this.#edited;
    this.#edited = false;
    const fragment = await toFragment({ ...this.state, answers: [] });
    history.replaceState(null, "", `#${fragment}`);
    if (edited) keep("draft", fragment);
  }

  #listen(): void {
    const menu = (id: string, options: HTMLElement[], change: (value: string) => Partial<State>) => {
      const select = byId(id, "select");
      select.append(...options);
      select.onchange = () => this.update(change(select.value));
    };
    const listed = examples.map(({ name, about, listed }) =>
      Object.assign(option(name, `${name}: ${about}`), { hidden: !listed }),
    );
    menu("example", listed, fromExample);
    menu(
      "language",
      Object.entries(LANGUAGES).map(([ending, name]) => option(ending, name)),
      (language) => ({ language }),
    );
    menu("routine", [], (routine) => ({ routine, at: 0, selected: [] }));
    const precisions = this.catalogue.aliasing.map((name) => option(name, name));
    menu("aliasing", precisions, (aliasing) => ({ recipe: { ...this.state.recipe, aliasing } }));

    const results = byId("results", "input");
    results.oninput = () => this.update({ results: results.value });
    byId("tabs", "div").onchange = ({ target }) =>
      this.update({ tab: (target as HTMLInputElement).value as State["tab"] });
    byId("halt", "button").onclick = () => this.engine.stop();
    // On a narrow screen the passes would push the answer out of sight.
    byId("recipe", "details").open = matchMedia("(width >= 900px)").matches;
    window.onhashchange = () => this.open();
  }

  #refresh(): void {
    if (!this.#busy) this.#catchUp();
    this.#showControls();
  }

  /** Changes that come while the worker is busy are shown together once it has answered. */
  async #catchUp(): Promise<void> {
    this.#busy = true;
    const main = byId("main", "main");
    main.ariaBusy = "true";
    for (let shown: State | undefined; shown !== this.state; ) {
      shown = this.state;
      const trouble = await this.#showPanel(shown).then(() => [], sentence);
      fill(byId("trouble", "p"), ...trouble);
      main.classList.toggle("stale", trouble.length > 0);
    }
    main.ariaBusy = "false";
    this.#busy = false;
  }

  #showControls(): void {
    const { tab, text, language, results, recipe } = this.state;
    this.#editor.set(text, language);
    this.#pipeline.show(recipe);
    fill(byId("recipe-name", "span"), describe(recipe));
    setValue(byId("example", "select"), examples.find((example) => example.text === text)?.name ?? "");
    setValue(byId("language", "select"), language);
    setValue(byId("results", "input"), results);
    setValue(byId("aliasing", "select"), recipe.aliasing);
    byId(`tab-${tab}`, "input").checked = true;
    document.body.dataset.tab = tab;
    for (const panel of document.querySelectorAll<HTMLElement>(".panel")) panel.hidden = panel.id !== tab;
  }

  async #showPanel(state: State): Promise<unknown> {
    if (state.tab === "labs") return this.#labs.show();
    // Both requests go at once, so that the worker does not wait while the page draws the key.
    const program = this.#read(state);
    return Promise.all([program, this.#panels[state.tab].show(program)]);
  }

  async #read(state: State): Promise<Program> {
    const { diagnostics, program } = await this.engine.ask("read", setup(state));
    if (state.text === this.state.text) this.#editor.report(diagnostics);
    if (!program) throw "the program has errors, so this is out of date";
    if (state.tab !== "steps") this.#editor.light([]);

    const routine = byId("routine", "select");
    fill(routine, ...program.routines.map((name) => option(name, name)));
    routine.value = program.routine;
    routine.hidden = program.routines.length < 2;
    byId("results", "input").disabled = !program.fragment && state.results === "";
    this.#pipeline.show(this.state.recipe, program.levels);
    return program;
  }
}

async function start(): Promise<void> {
  let page: Page | undefined;
  followTheme(() => page?.update({}));
  const response = await fetch("do10.wasm");
  if (!response.ok) throw "do10.wasm is missing";
  // Not compileStreaming, which refuses a host that does not know the file's type.
  const module = await WebAssembly.compile(await response.arrayBuffer());
  const engine = new Engine(module);
  page = new Page(await engine.ask("catalogue", {}), engine, new Engine(module));
  await page.open();
}

start().catch((error) => {
  const advice = "It needs a recent browser, and must be opened from a web server, not as a file.";
  fill(byId("trouble", "p"), `The playground could not start (${error}). ${advice}`);
  byId("main", "main").ariaBusy = "false";
});
