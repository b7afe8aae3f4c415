// Puts requests to a module that starts as the core and gains each part that it misses, as the page's does.

import { exchange, missingPart } from "../page/exchange.js";
import { CORE } from "../page/parts.js";
import { assemble } from "../page/pieces.js";

/** @import { Part } from "../page/pieces.js" */

export class OnDemand {
  /** @type {string[]} The parts that it has missed so far. */
  needed = [];
  /** @type {Map<string, Part>} */
  #parts;
  /** @type {Map<string, WebAssembly.Module>} By the parts that each has. */
  #compiled = new Map();

  /** @param {Map<string, Part>} parts */
  constructor(parts) {
    this.#parts = parts;
  }

  /** Goes back to the core alone. */
  restart() {
    this.needed = [];
  }

  /** @type {(request: object) => string} */
  ask(request) {
    for (;;) {
      const instance = new WebAssembly.Instance(this.#module());
      try {
        return exchange(instance, JSON.stringify(request));
      } catch (error) {
        const missing = missingPart(instance);
        if (!missing) throw error;
        this.needed.push(missing);
      }
    }
  }

  /** @returns {WebAssembly.Module} */
  #module() {
    const key = this.needed.toSorted().join();
    const compile = () =>
      new WebAssembly.Module(
        assemble(
          this.#part(CORE),
          this.needed.map((name) => this.#part(name)),
        ),
      );
    const module = this.#compiled.get(key) ?? compile();
    this.#compiled.set(key, module);
    return module;
  }

  /** @type {(name: string) => Part} */
  #part(name) {
    const part = this.#parts.get(name);
    if (!part) throw new Error(`there is no part ${name}`);
    return part;
  }
}
