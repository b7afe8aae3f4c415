// Reads and writes WebAssembly's binary format, as far as cutting a module and joining it again need.
// This is JavaScript so that the build and the tests can use it too.

/** @typedef {Uint8Array<ArrayBuffer>} Bytes */

/** `\0asm`, and version 1. */
export const HEADER = Uint8Array.of(0, 0x61, 0x73, 0x6d, 1, 0, 0, 0);

export const SECTION = { custom: 0, import: 2, export: 7, element: 9, code: 10 };

export class Reader {
  at = 0;

  /** @param {Bytes} bytes */
  constructor(bytes) {
    this.bytes = bytes;
  }

  /** @returns {boolean} */
  isDone() {
    return this.at >= this.bytes.length;
  }

  /** @type {(length: number) => Bytes} */
  take(length) {
    this.at += length;
    return this.bytes.subarray(this.at - length, this.at);
  }

  /**
   * What `leb` wrote.
   * @returns {number}
   */
  number() {
    let value = 0;
    for (let shift = 0; ; shift += 7) {
      const byte = this.bytes[this.at++] ?? 0;
      value |= (byte & 0x7f) << shift;
      if (byte < 0x80) return value;
    }
  }

  /**
   * What `sized` wrote.
   * @returns {Bytes}
   */
  sized() {
    return this.take(this.number());
  }

  /** @returns {string} */
  text() {
    return new TextDecoder().decode(this.sized());
  }

  /**
   * A count, and then so many items.
   * @template Item
   * @param {() => Item} item
   * @returns {Item[]}
   */
  list(item) {
    return Array.from({ length: this.number() }, item);
  }
}

/**
 * An unsigned LEB128: seven bits to a byte, lowest first, with the top bit set in all but the last.
 * @type {(value: number) => number[]}
 */
export const leb = (value) => (value < 0x80 ? [value] : [(value & 0x7f) | 0x80, ...leb(value >>> 7)]);

/** @type {(bytes: ArrayLike<number>) => ArrayLike<number>[]} */
export const sized = (bytes) => [leb(bytes.length), bytes];

/** @type {(words: string) => ArrayLike<number>[]} */
export const text = (words) => sized(new TextEncoder().encode(words));

/** @type {(id: number, contents: ArrayLike<number>[]) => ArrayLike<number>[]} */
export const section = (id, contents) => [[id], ...sized(joined(contents))];

/** @type {(runs: ArrayLike<number>[]) => Bytes} */
export function joined(runs) {
  const bytes = new Uint8Array(runs.reduce((length, run) => length + run.length, 0));
  let at = 0;
  for (const run of runs) {
    bytes.set(run, at);
    at += run.length;
  }
  return bytes;
}
