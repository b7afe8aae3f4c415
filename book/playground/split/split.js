// Cuts the module into a core and other parts. A function that the core lacks is a stub there, which names its part.

import { createHash } from "node:crypto";
import { leb } from "../page/binary.js";
import { CORE } from "../page/parts.js";
import { readCallGraph } from "./calls.js";
import { place } from "./placement.js";
import { readSections } from "./sections.js";

/** @import { Bytes } from "../page/binary.js" */
/** @import { Part } from "../page/pieces.js" */

const STAMP_LENGTH = 12;
const NO_LOCALS = 0;
const OPCODE = { unreachable: 0x00, end: 0x0b, call: 0x10, i32Const: 0x41 };
/** The largest number that `i32.const` holds in one byte. */
const MOST_PARTS = 63;

/**
 * `listing` is what calls.js reads, and `paths` is as `PARTS` in page/parts.js.
 * @type {(module: Bytes, listing: string, paths: Record<string, string[]>) => Map<string, Part>}
 */
export function split(module, listing, paths) {
  const sections = readSections(module);
  const graph = readCallGraph(listing);
  const miss = sections.exported.get("do10_miss");
  if (miss === undefined) throw new Error("the module does not export do10_miss");
  if (graph.names.length !== sections.bodies.length) throw new Error("the listing is not of this module");
  const placed = [...place(sections, graph, paths)];
  if (placed.length > MOST_PARTS) throw new Error(`there are more than ${MOST_PARTS} parts`);

  const stamp = stampOf(module, JSON.stringify(placed));
  const core = new Map([...sections.bodies, sections.before, sections.after].entries());
  const parts = new Map([[CORE, { stamp, pieces: core }]]);
  for (const [index, [name, functions]] of placed.entries()) {
    const own = new Set(functions);
    parts.set(name, { stamp, pieces: new Map([...sections.bodies.entries()].filter(([number]) => own.has(number))) });
    for (const number of functions) core.set(number, stub(miss, index + 1));
  }
  return parts;
}

/** @type {(...contents: (Uint8Array | string)[]) => string} */
export function stampOf(...contents) {
  const hash = createHash("sha256");
  for (const content of contents) hash.update(content);
  return hash.digest("hex").slice(0, STAMP_LENGTH);
}

/**
 * Calls `do10_miss(part)`, and traps. A body that never returns suits a function of any type.
 * @type {(miss: number, part: number) => Bytes}
 */
function stub(miss, part) {
  return Uint8Array.of(NO_LOCALS, OPCODE.i32Const, part, OPCODE.call, ...leb(miss), OPCODE.unreachable, OPCODE.end);
}
