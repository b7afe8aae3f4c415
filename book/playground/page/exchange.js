// How a request gets into the module, and its reply out. This is JavaScript so that the build and the tests can use it too.

import { PARTS } from "./parts.js";

/**
 * @typedef {object} Exports
 * @property {WebAssembly.Memory} memory
 * @property {(length: number) => number} do10_buffer
 * @property {() => number} do10_answer
 * @property {() => number} do10_missing
 */

/** @type {(instance: WebAssembly.Instance, request: string) => string} */
export const exchange = (instance, request) => {
  const { memory, do10_buffer, do10_answer } = /** @type {Exports} */ (instance.exports);
  /** @type {(length: number) => Uint8Array} */
  const buffer = (length) => {
    // Memory may grow, so it is looked at only once the buffer is in place.
    const start = do10_buffer(length) >>> 0;
    return new Uint8Array(memory.buffer, start, length);
  };
  const bytes = new TextEncoder().encode(request);
  buffer(bytes.length).set(bytes);
  return new TextDecoder().decode(buffer(do10_answer()));
};

/**
 * After a trap, the part whose absence caused it, if that was the cause.
 * @type {(instance: WebAssembly.Instance) => string | undefined}
 */
export const missingPart = (instance) =>
  Object.keys(PARTS)[/** @type {Exports} */ (instance.exports).do10_missing() - 1];
