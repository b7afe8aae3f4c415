// Starts the page, and shows the state each time that it changes.

import "./style.css";
import { recoverEntry } from "./address.ts";
import { Analyse } from "./analyse.ts";
import { type App, setup } from "./app.ts";
import { button, byId, fill, option, sentence, setValue } from "./dom.ts";
import { Outdated, Unavailable } from "./download.ts";
import { Editor } from "./editor.ts";
import { Engine, WITHDRAWN } from "./engine.ts";
import { followTheme, offerDownloads, offerLink, offerOffline } from "./header.ts";
import { Labs } from "./labs.ts";
import { Loader } from "./loader.ts";
import { migrate } from "./migration.ts";
import { describe, PipelineEditor } from "./pipeline.ts";
import { Programs } from "./programs.ts";
import type { Catalogue, Program } from "./protocol.ts";
import { Compare, Runs } from "./runs.ts";
import { LANGUAGES, type State } from "./state.ts";
import { Steps } from "./steps.ts";
import { Workspace } from "./workspace.ts";

/** What the module answered when the page was built, so that the menus need not wait for it. */
declare const CATALOGUE: Catalogue;

/** In milliseconds. */
const SAY_FOR = 6000;

class Page implements App {
  readonly #workspace = new Workspace();
  readonly store = this.#workspace.store;
  readonly library = this.#workspace.library;
  readonly catalogue = CATALOGUE;
  readonly #loader = new Loader();
  readonly engine = new Engine(this.#loader);
  readonly runner = new Engine(this.#loader);
  readonly #editor: Editor;
  readonly #pipeline: PipelineEditor;
  readonly #programs: Programs;
  readonly #steps: Steps;
  readonly #labs: Labs;
  readonly #panels: Record<Exclude<State["tab"], "labs">, { show(program: Promise<Program>): Promise<void> }>;
  #busy = false;
  #isDue = false;
  #saying = 0;

  constructor() {
    const onEdit = (text: string) => this.update({ text, selected: [] });
    this.#editor = new Editor(onEdit, (line) => this.#steps.selectAt(line));
    this.#pipeline = new PipelineEditor(byId("pipeline", "div"), CATALOGUE, (recipe) => this.update({ recipe }));
    this.#programs = new Programs(this);
    this.#steps = new Steps(this, this.#editor);
    this.#labs = new Labs(this);
    this.#panels = { steps: this.#steps, analyse: new Analyse(this), run: new Runs(this), compare: new Compare(this) };
    this.#listen();
    offerLink(this, () => this.#workspace.link(this.#labs.answers()));
    offerDownloads(this);
    offerOffline(this, this.#loader);
  }

  get state(): State {
    return this.#workspace.state;
  }

  async start(): Promise<void> {
    await migrate(this.store, this.library);
    this.#guardWork();
    window.onpopstate = () => this.#open();
    await this.#open();
  }

  update(change: Partial<State>): void {
    this.note(change);
    this.redraw();
  }

  note(change: Partial<State>): void {
    this.#workspace.change(change);
    // An answer that is on its way was asked for before this change.
    this.#isDue ||= this.#busy;
  }

  go(change: Partial<State>): void {
    this.#workspace.go(change);
    this.redraw();
  }

  /** Shows the state: the controls at once, and the panel when the worker has answered. */
  redraw(): void {
    this.#isDue = true;
    // A slow download must not hold up what is now to be shown.
    if (this.#busy) this.engine.withdraw();
    else this.#catchUp();
    this.#showControls();
  }

  showStored(): void {
    const before = this.state;
    this.store.retry();
    this.#workspace.catchUp();
    this.#programs.redraw();
    this.#labs.showStored();
    if (this.state !== before) this.update({});
  }

  readonly say = (message: unknown): void => {
    fill(byId("notice", "p"), ...sentence(message));
    clearTimeout(this.#saying);
    this.#saying = window.setTimeout(() => fill(byId("notice", "p")), SAY_FOR);
  };

  async #open(): Promise<void> {
    await this.#workspace.open().catch(this.say);
    this.showStored();
    this.redraw();
  }

  #guardWork(): void {
    // A tab that was asleep, or away on another page, may have missed the event.
    for (const event of ["storage", "pageshow", "visibilitychange"]) addEventListener(event, () => this.showStored());
    this.store.onClash = () => {
      this.say("another tab had changed this too, so both versions are kept");
      // The editor may be in the middle of the update that led here.
      queueMicrotask(() => this.showStored());
    };
    this.store.onWaiting = () => {
      this.#workspace.holdWaiting();
      document.body.classList.toggle("unsaved", !this.store.isSafe);
    };
    window.onbeforeunload = (event) => {
      this.#workspace.leave();
      if (!this.store.isSafe) event.preventDefault();
    };
  }

  #listen(): void {
    const menu = (id: string, options: HTMLElement[], change: (value: string) => Partial<State>) => {
      const select = byId(id, "select");
      select.append(...options);
      select.onchange = () => this.update(change(select.value));
    };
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
    byId("halt", "button").onclick = () => {
      this.engine.stop();
      this.#loader.stop();
    };
    // On a narrow screen the passes would push the answer out of sight.
    byId("recipe", "details").open = matchMedia("(width >= 900px)").matches;
  }

  /** Changes that come while the worker is busy are shown together once it has answered. */
  async #catchUp(): Promise<void> {
    this.#busy = true;
    const main = byId("main", "main");
    main.ariaBusy = "true";
    while (this.#isDue) {
      this.#isDue = false;
      const trouble = await this.#showPanel(this.state).then(
        () => [],
        (error) => this.#explain(error),
      );
      fill(byId("trouble", "p"), ...trouble);
      main.classList.toggle("stale", trouble.length > 0);
    }
    main.ariaBusy = "false";
    this.#busy = false;
  }

  #explain(error: unknown): ReturnType<typeof sentence> {
    if (error === WITHDRAWN) return [];
    if (error instanceof Outdated) return [...sentence(error), " ", button("Reload", () => location.reload())];
    if (error instanceof Unavailable) return [...sentence(error), " ", button("Try again", () => this.redraw())];
    return sentence(error);
  }

  #showControls(): void {
    const { id, tab, text, language, results, recipe } = this.state;
    this.#editor.set(id, text, language);
    this.#programs.show();
    this.#pipeline.show(recipe);
    fill(byId("recipe-name", "span"), describe(recipe));
    setValue(byId("language", "select"), language);
    setValue(byId("results", "input"), results);
    setValue(byId("aliasing", "select"), recipe.aliasing);
    byId("download-fortran", "button").hidden = language !== "f90" && language !== "f";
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
  recoverEntry();
  followTheme(() => page?.redraw());
  page = new Page();
  await page.start();
}

start().catch((error) => {
  fill(byId("trouble", "p"), `The playground could not start (${error}). It needs a recent browser.`);
  byId("main", "main").ariaBusy = "false";
});
