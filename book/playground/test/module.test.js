// Puts every example through the WebAssembly module itself, where sizes are 32 bits and the stack is small.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { SITE } from "./site.js";

const { instance } = await WebAssembly.instantiate(readFileSync(`${SITE}/playground/do10.wasm`));

function ask(request) {
  const { memory, do10_buffer, do10_answer } = instance.exports;
  const buffer = (length, start = do10_buffer(length)) => Buffer.from(memory.buffer, start, length);
  const bytes = Buffer.from(JSON.stringify(request));
  buffer(bytes.length).set(bytes);
  const reply = JSON.parse(buffer(do10_answer()).toString());
  assert.equal(reply.error, undefined);
  return reply.ok;
}

const level = (level) => ({ level, passes: [], aliasing: "points-to" });
const setup = (text, language) => ({ text, language, results: "", routine: "" });
const { views, labs } = ask({ catalogue: {} });

for (const name of readdirSync(`${SITE}/../examples`).filter((name) => name.includes("."))) {
  test(name, () => {
    const common = {
      setup: setup(readFileSync(`${SITE}/../examples/${name}`, "utf8"), name.split(".")[1]),
      declined: true,
      dark: false,
    };
    const { last } = ask({ step: { ...common, recipe: level(2), at: 0 } });
    const stride = process.env.EVERY_STEP ? 1 : Math.ceil(last / 12);
    for (let at = last; at > 0; at -= stride) assert.ok(ask({ step: { ...common, recipe: level(2), at } }).graph.frame);
    for (const { name: view } of views.filter(({ source }) => !source || /\.f(90)?$/.test(name))) {
      const shown = ask({ analyse: { ...common, recipe: level(0), optimised: false, view, options: ["--steps"] } });
      assert.ok(shown.parts.length + shown.rounds.length > 0, view);
    }
  });
}

test("every lab can be posed", () => {
  for (const { number } of labs) assert.ok(ask({ pose: { lab: number, seed: 1, dark: false } }).exercises.length > 0);
});

test("deep nesting is read or refused, and never overflows the stack", () => {
  for (const depth of [50, 95, 190, 5000]) {
    for (const language of ["f90", "tac"]) {
      const { program, diagnostics } = ask({
        read: setup(`x = ${"(1 + ".repeat(depth)}y${")".repeat(depth)}\n`, language),
      });
      assert.ok(program || diagnostics.length > 0);
    }
  }
});
