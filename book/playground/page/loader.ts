// The WebAssembly module, put together from the parts that have been fetched so far.

import { downloadPart } from "./download.ts";
import { CORE } from "./parts.js";
import { assemble, type Part } from "./pieces.js";

/** Each has more parts than the one before. */
export type Edition = { parts: string[]; module: WebAssembly.Module };

export class Loader {
  readonly #fetched = new Map<string, Part>();
  readonly #coming = new Map<string, Promise<Part>>();
  readonly #failed = new Set<string>();
  #aborter = new AbortController();
  #edition: Edition | undefined;
  #compiling: Promise<unknown> = Promise.resolve();

  /** The latest edition, if it has these parts. */
  ready(parts: string[]): Edition | undefined {
    return parts.every((part) => this.#edition?.parts.includes(part)) ? this.#edition : undefined;
  }

  /** An edition with at least these parts. One is compiled at a time, since it may serve those who wait behind it. */
  async load(parts: string[]): Promise<Edition> {
    const [core] = await Promise.all([this.#fetch(CORE), ...parts.map((part) => this.#fetch(part))]);
    const edition = this.#compiling.then(() => this.ready(parts) ?? this.#compile(core));
    this.#compiling = edition.catch(() => {});
    return edition;
  }

  /** Gives up the downloads, one of which may have stalled. */
  stop(): void {
    this.#aborter.abort();
    this.#aborter = new AbortController();
  }

  /** Those who ask while it is on its way share one download. */
  async #fetch(name: string): Promise<Part> {
    const fetched = this.#fetched.get(name);
    if (fetched) return fetched;
    const coming = this.#coming.get(name) ?? this.#download(name).finally(() => this.#coming.delete(name));
    this.#coming.set(name, coming);
    return coming;
  }

  async #download(name: string): Promise<Part> {
    // What failed last time, such as a network's sign-in page, may be in the browser's cache.
    const cache = this.#failed.has(name) ? "reload" : "default";
    try {
      const part = await downloadPart(name, { cache, signal: this.#aborter.signal });
      this.#fetched.set(name, part);
      return part;
    } catch (error) {
      this.#failed.add(name);
      throw error;
    }
  }

  async #compile(core: Part): Promise<Edition> {
    const parts = [...this.#fetched.keys()];
    const others = [...this.#fetched.values()].filter((part) => part !== core);
    const module = await WebAssembly.compile(assemble(core, others)).catch((error) => {
      throw `this browser could not compile do10, and may be too old for it (${error})`;
    });
    this.#edition = { parts, module };
    return this.#edition;
  }
}
