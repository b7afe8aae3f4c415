// Decides which functions go into each part.
//
// A function that is written under one of a part's paths is that part's own. Any other is a helper, and goes wherever
// it is called from: into the core if the core calls it, and otherwise into each part that does.

/** @import { CallGraph } from "./calls.js" */
/** @import { Sections } from "./sections.js" */

/** In bytes. The compiler merges small functions that are alike, so their names say little of who calls them. */
const SMALLEST_OWN = 200;
/** A helper that more parts call goes into the core, since a screen would fetch it several times over. */
const MOST_COPIES = 2;

/**
 * The functions of each part that `paths` lists. The rest are the core's.
 * @type {(sections: Sections, graph: CallGraph, paths: Record<string, string[]>) => Map<string, number[]>}
 */
export function place({ bodies, exported, inTable }, { names, callees }, paths) {
  const owners = ownersByPath(names, paths);
  for (const [number, body] of bodies.entries()) {
    if (body.length < SMALLEST_OWN) owners[number] = undefined;
  }

  /** @type {(number: number) => boolean} */
  const isHelper = (number) => owners[number] === undefined;
  /** @type {(roots: number[]) => Set<number>} */
  const withHelpers = (roots) => {
    const found = new Set(roots);
    // The loop also visits what it adds.
    for (const caller of found) {
      for (const callee of callees[caller]?.filter(isHelper) ?? []) found.add(callee);
    }
    return found;
  };

  // A call through a pointer could come from anywhere.
  const inCore = withHelpers([...exported.values(), ...inTable].filter(isHelper));
  const wanted = Object.keys(paths).map((part) => {
    const own = [...owners.keys()].filter((number) => owners[number] === part);
    return { part, functions: withHelpers(own) };
  });
  for (const number of bodies.keys()) {
    if (wanted.filter(({ functions }) => functions.has(number)).length > MOST_COPIES) inCore.add(number);
  }
  return new Map(wanted.map(({ part, functions }) => [part, [...functions].filter((number) => !inCore.has(number))]));
}

/**
 * For each function, the part with the longest path that it is written under.
 * @type {(names: string[], paths: Record<string, string[]>) => (string | undefined)[]}
 */
function ownersByPath(names, paths) {
  const written = names.map(fromCrateOn);
  const claims = [];
  for (const [part, ownPaths] of Object.entries(paths)) {
    for (const path of ownPaths) {
      const prefix = mangled(path);
      const isUsed = written.some((name) => name.startsWith(prefix));
      if (!isUsed) console.warn(`page/parts.js lists \`${path}\`, but no function is under it`);
      claims.push({ part, prefix });
    }
  }
  const longestFirst = claims.sort((a, b) => b.prefix.length - a.prefix.length);
  return written.map((name) => longestFirst.find(({ prefix }) => name.startsWith(prefix))?.part);
}

/**
 * In Rust's v0 mangling a path starts after its crate's hash: `_RNvNtCs1a2b_9do10_lang3tac4read`.
 * @type {(name: string) => string}
 */
const fromCrateOn = (name) => name.replace(/^.*?Cs[0-9a-zA-Z]+_/, "");

/**
 * `do10_lang::tac` becomes `9do10_lang3tac`.
 * @type {(path: string) => string}
 */
const mangled = (path) => path.split("::").reduce((start, name) => start + name.length + name, "");
