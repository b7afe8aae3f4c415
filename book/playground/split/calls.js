// Reads what wasm-opt's `--print-function-map` and `--print-call-graph` say of a module.

/**
 * @typedef {object} CallGraph
 * @property {string[]} names Each function's mangled name, by its number.
 * @property {number[][]} callees The functions that each calls directly.
 */

const FUNCTION = /^\d+:(.*)$/gm;
const CALL = /^ *"(.*)" -> "(.*)"; \/\/ call$/gm;

/** @type {(listing: string) => CallGraph} */
export function readCallGraph(listing) {
  const names = Array.from(listing.matchAll(FUNCTION), ([, name = ""]) => name);
  const numbers = new Map(names.map((name, number) => [name, number]));
  /** @type {number[][]} */
  const callees = names.map(() => []);
  for (const [, from = "", to = ""] of listing.matchAll(CALL)) {
    const [caller, callee] = [numbers.get(from), numbers.get(to)];
    if (caller === undefined || callee === undefined) throw new Error(`cannot find the call ${from} -> ${to}`);
    callees[caller]?.push(callee);
  }
  return { names, callees };
}
