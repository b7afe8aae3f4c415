// The page's end of a worker.

import type { Calls, Reply } from "./protocol.ts";

export class Engine {
  readonly #module: WebAssembly.Module;
  #worker: Worker | undefined;
  #waiting: ((reply: Reply) => void)[] = [];

  constructor(module: WebAssembly.Module) {
    this.#module = module;
  }

  ask<Name extends keyof Calls>(name: Name, request: Calls[Name][0]): Promise<Calls[Name][1]> {
    this.#worker ??= this.#start();
    // Rust's strings cannot hold half of a surrogate pair.
    const whole = (_: string, value: unknown) => (typeof value === "string" ? value.toWellFormed() : value);
    this.#worker.postMessage([this.#module, JSON.stringify({ [name]: request }, whole)]);
    return new Promise((resolve, reject) => {
      this.#waiting.push((reply) => ("ok" in reply ? resolve(reply.ok as Calls[Name][1]) : reject(reply.error)));
    });
  }

  /** Abandons whatever it is doing. The next request starts a new worker. */
  stop(why = "stopped"): void {
    if (this.#waiting.length === 0) return;
    this.#worker?.terminate();
    this.#worker = undefined;
    for (const settle of this.#waiting.splice(0)) settle({ error: why });
  }

  #start(): Worker {
    const worker = new Worker("worker.js");
    worker.onmessage = ({ data }: MessageEvent<string>) =>
      worker === this.#worker && this.#waiting.shift()?.(JSON.parse(data));
    worker.onerror = () => this.stop("worker.js could not be started");
    return worker;
  }
}
