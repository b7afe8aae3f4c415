// A state as the part of a link after the `#`: `v1=`, then JSON, deflated, in base64url.

import * as v from "valibot";
import { fromExample, initial, newId, State } from "./state.ts";

const MOST_LINK_BYTES = 4 << 20;

/** A link holds what is on show: a lab with its answers, or else a program. Never both. */
export async function toFragment(state: State): Promise<string> {
  const { tab, lab, seed, difficulty, answers } = state;
  const level = difficulty > 1 ? `&difficulty=${difficulty}` : "";
  if (tab === "labs" && answers.length === 0) return `lab=${lab}&seed=${seed}${level}`;
  const shown =
    tab === "labs" ? { ...initial(), text: "", tab, lab, seed, difficulty, answers } : { ...state, answers: [] };
  return `v1=${await packed({ ...shown, id: undefined })}`;
}

export const hasProgram = ({ tab, text }: State) => tab !== "labs" || text !== "";

/** Reads a whole state, or a short form such as `example=gcd.f90&view=live`. */
export async function fromFragment(fragment: string): Promise<State> {
  const given = new URLSearchParams(fragment);
  const version = [...given.keys()].find((key) => /^v\d+$/.test(key));
  if (version && version !== "v1") throw "this link was made by another version of the playground";
  const { v1, example, passes, view, registers, cache, lab, seed, difficulty } = Object.fromEntries(given);
  const state = initial();
  if (lab) state.text = "";
  if (example) Object.assign(state, fromExample(example));
  if (passes)
    state.recipe = { ...state.recipe, level: null, passes: passes.split(",").map((name) => ({ name, on: true })) };
  if (given.has("machine")) state.recipe = { ...state.recipe, machine: true };
  if (cache) Object.assign(state, { tab: "run", cache });
  if (view) Object.assign(state, { tab: "analyse", view, registers: Number(registers) || null });
  if (lab)
    Object.assign(state, {
      tab: "labs",
      lab: Number(lab),
      seed: Number(seed ?? 1),
      difficulty: Number(difficulty ?? 1),
    });
  try {
    return v.parse(State, v1 === undefined ? state : { ...(await unpacked(v1)), id: newId() });
  } catch {
    throw "this link is damaged; perhaps only part of it was copied";
  }
}

async function packed(value: object): Promise<string> {
  const deflated = new Blob([JSON.stringify(value)]).stream().pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(deflated).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

async function unpacked(base64: string): Promise<object> {
  const bytes = Uint8Array.from(atob(base64.replaceAll("-", "+").replaceAll("_", "/")), (c) => c.charCodeAt(0));
  let length = 0;
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, out) {
      length += chunk.length;
      if (length > MOST_LINK_BYTES) throw new RangeError();
      out.enqueue(chunk);
    },
  });
  return new Response(
    new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")).pipeThrough(limit),
  ).json();
}
