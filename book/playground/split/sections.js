// Finds a module's functions in its binary.

import { HEADER, Reader, SECTION } from "../page/binary.js";

/** @import { Bytes } from "../page/binary.js" */

/**
 * @typedef {object} Sections
 * @property {Bytes} before All that precedes the code.
 * @property {Bytes[]} bodies Each function's, by its number.
 * @property {Bytes} after All that follows the code, which is mostly data.
 * @property {Map<string, number>} exported The functions that the page can call.
 * @property {number[]} inTable Those that can be called through a pointer.
 */

const FUNCTION_EXPORT = 0;
/** The linker writes the table as one segment, which opens with its kind and the offset `i32.const 1`. */
const TABLE_START = [1, 0, 0x41, 1, 0x0b];

/** @type {(module: Bytes) => Sections} */
export function readSections(module) {
  /** @type {Pick<Sections, "exported" | "inTable">} */
  const entries = { exported: new Map(), inTable: [] };
  const reader = new Reader(module);
  reader.take(HEADER.length);
  while (!reader.isDone()) {
    const before = module.subarray(0, reader.at);
    const id = reader.number();
    const contents = new Reader(reader.sized());
    if (id === SECTION.import) throw new Error("the module has imports, so its bodies are not numbered from 0");
    if (id === SECTION.export) entries.exported = readExports(contents);
    if (id === SECTION.element) entries.inTable = readTable(contents);
    if (id === SECTION.code) {
      return { before, bodies: contents.list(() => contents.sized()), after: module.subarray(reader.at), ...entries };
    }
  }
  throw new Error("the module has no code");
}

/** @type {(reader: Reader) => Map<string, number>} */
function readExports(reader) {
  const all = reader.list(() => ({ name: reader.text(), kind: reader.number(), number: reader.number() }));
  return new Map(all.filter(({ kind }) => kind === FUNCTION_EXPORT).map(({ name, number }) => [name, number]));
}

/** @type {(reader: Reader) => number[]} */
function readTable(reader) {
  if (reader.take(TABLE_START.length).join() !== TABLE_START.join()) throw new Error("the table is not one segment");
  return reader.list(() => reader.number());
}
