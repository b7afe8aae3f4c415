// However the module is cut, its parts give the replies that the whole gives.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { exchange } from "../page/exchange.js";
import { CORE, PARTS } from "../page/parts.js";
import { assemble } from "../page/pieces.js";
import { OnDemand } from "../split/demand.js";
import { split } from "../split/split.js";
import { BUILT, LISTING, WHOLE } from "./built.js";
import { SITE } from "./site.js";

const { instance } = await WebAssembly.instantiate(WHOLE);
const askWhole = (request) => exchange(instance, JSON.stringify(request));

const setup = (name) => {
  const text = readFileSync(`${SITE}/../examples/${name}`, "utf8");
  return { text, language: name.split(".")[1], results: "", routine: "" };
};
const recipe = { level: 3, passes: [], aliasing: "points-to", machine: true };
const step = { setup: setup("saxpy.f90"), recipe, declined: true, at: 5, dark: false };
const pose = (lab) => ({ pose: { lab, seed: 3, dark: false } });
const { problem } = JSON.parse(askWhole(pose(2))).ok;

const REQUESTS = [
  ...["lu.f", "appel.tac", "triangle.bril", "factorial.jvm"].map((name) => ({ read: setup(name) })),
  { step },
  { analyse: { ...step, optimised: true, view: "schedule", options: ["--steps"] } },
  { run: { setup: setup("gcd.f90"), recipes: [recipe], values: {}, input: "12 18" } },
  { step: { ...step, setup: setup("chapters/product.f90"), at: 1 } },
  { run: { setup: step.setup, recipes: [{ ...recipe, machine: false }], values: {}, input: "", cache: "1k,32,2" } },
  { download: { fortran: step } },
  { download: { dot: step } },
  { slides: { ...step, recipe: { ...recipe, level: 1, machine: false } } },
  ...[1, 13, 18, 20].map(pose),
  { mark: { problem, question: "leaders", answers: [["leaders", "1 2"]] } },
];

/** Each request starts from the core alone. */
function assertSameReplies(parts) {
  const module = new OnDemand(parts);
  for (const request of REQUESTS) {
    const expected = askWhole(request);
    assert.equal(JSON.parse(expected).error, undefined);
    module.restart();
    assert.equal(module.ask(request), expected);
  }
}

test("all the parts together are the module, byte for byte", () => {
  const others = Object.keys(PARTS).map((name) => BUILT.get(name));
  assert.ok(WHOLE.equals(assemble(BUILT.get(CORE), others)));
});

test("parts that are added as they are missed give the whole module's replies", () => assertSameReplies(BUILT));

test("so do those of a senseless list, which has another stamp", () => {
  const paths = [...Object.values(PARTS).flat(), "core", "alloc", "serde_json", "do10_ir"];
  const names = Object.keys(PARTS);
  const dealt = names.map((name, n) => [name, paths.filter((_, at) => at % names.length === n)]);
  const parts = split(WHOLE, readFileSync(LISTING, "utf8"), Object.fromEntries(dealt));
  assert.notEqual(parts.get(CORE).stamp, BUILT.get(CORE).stamp);
  assertSameReplies(parts);
});
