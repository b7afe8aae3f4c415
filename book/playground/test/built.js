// What the build made: the module before it was cut, and the parts in the site.

import { readFileSync } from "node:fs";
import { CORE, fileOf, PARTS } from "../page/parts.js";
import { unpack } from "../page/pieces.js";
import { SITE } from "./site.js";

export const WHOLE = readFileSync(`${SITE}/../../target/wasm/whole.wasm`);
export const LISTING = `${SITE}/../../target/wasm/whole.calls`;

export const BUILT = new Map();
for (const name of [CORE, ...Object.keys(PARTS)]) {
  BUILT.set(name, await unpack(readFileSync(`${SITE}/playground/${fileOf(name)}`)));
}
