// Runs the WebAssembly module off the page's thread. Requests are answered in order.

import { exchange, missingPart } from "./exchange.js";
import type { Edition } from "./loader.ts";

/** It is kept until it traps, or an edition with more parts comes. */
let running: { instance: WebAssembly.Instance; partCount: number } | undefined;

function answer({ parts, module }: Edition, request: string): string {
  try {
    if (running?.partCount !== parts.length) {
      running = { instance: new WebAssembly.Instance(module), partCount: parts.length };
    }
    return exchange(running.instance, request);
  } catch (error) {
    const missing = running && missingPart(running.instance);
    running = undefined;
    return JSON.stringify(missing ? { missing } : { error: `do10 could not finish in this browser (${error})` });
  }
}

self.onmessage = ({ data }: MessageEvent<Parameters<typeof answer>>) => self.postMessage(answer(...data));
