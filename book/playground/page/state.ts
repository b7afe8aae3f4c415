// All that the page shows follows from one State, which a link can hold.

import * as v from "valibot";

declare const EXAMPLES: { name: string; about: string; text: string; listed: boolean }[];
export const examples = EXAMPLES;

export const LANGUAGES = {
  f90: "Fortran",
  f: "Fortran 77",
  tac: "3AC",
  bril: "Bril",
  json: "Bril JSON",
  jvm: "Stack code",
};

/** A step or round past any other. */
export const END = 2 ** 31;
const MOST_LINK_BYTES = 4 << 20;

const whole = (most: number) => v.pipe(v.number(), v.integer(), v.minValue(0), v.maxValue(most));
const pairs = v.array(v.tuple([v.string(), v.string()]));

/** With a level, `passes` holds only those that are switched off. */
const Recipe = v.object({
  level: v.nullable(whole(2)),
  passes: v.array(v.object({ name: v.string(), on: v.boolean() })),
  aliasing: v.string(),
});

const State = v.object({
  tab: v.picklist(["steps", "analyse", "run", "compare", "labs"]),
  text: v.string(),
  language: v.picklist(Object.keys(LANGUAGES)),
  results: v.string(),
  routine: v.string(),
  recipe: Recipe,
  other: Recipe,
  /** Whether the timeline has the edits that were declined. Links that do not say were made when it always did. */
  declined: v.optional(v.boolean(), true),
  at: whole(END),
  selected: v.array(whole(END)),
  view: v.string(),
  options: v.array(v.string()),
  registers: v.nullish(whole(1024), null),
  optimised: v.boolean(),
  round: whole(END),
  values: pairs,
  input: v.string(),
  lab: whole(255),
  seed: whole(END),
  /** Only a copied link has any. The student's own are in the browser's storage. */
  answers: pairs,
});

export type Recipe = v.InferOutput<typeof Recipe>;
export type State = v.InferOutput<typeof State>;

export const level = (level: number, aliasing = "points-to"): Recipe => ({ level, passes: [], aliasing });

export function fromExample(name: string): Partial<State> {
  const example = examples.find((example) => example.name === name);
  if (!example) throw `there is no example ${name}`;
  const language = name.slice(name.lastIndexOf(".") + 1);
  return { text: example.text, language, results: "", routine: "", at: 0, selected: [], values: [], input: "" };
}

export function initial(): State {
  return v.parse(State, {
    ...{ tab: "steps", recipe: level(1), other: level(2), declined: false, lab: 1, seed: 1, answers: [] },
    ...{ view: "live", options: [], optimised: false, round: END },
    ...fromExample("sumsq.f90"),
  });
}

/** The fragment of a link: `v1=`, then JSON, deflated, in base64url. */
export async function toFragment(state: State): Promise<string> {
  const packed = new Blob([JSON.stringify(state)]).stream().pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(packed).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return `v1=${base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
}

/** Reads a whole state, or a short form such as `example=gcd.f90&view=live`. */
export async function fromFragment(fragment: string): Promise<State> {
  const given = new URLSearchParams(fragment);
  const version = [...given.keys()].find((key) => /^v\d+$/.test(key));
  if (version && version !== "v1") throw "this link was made by another version of the playground";
  const { v1, example, passes, view, lab, seed } = Object.fromEntries(given);
  const state = initial();
  if (example) Object.assign(state, fromExample(example));
  if (passes)
    state.recipe = { ...state.recipe, level: null, passes: passes.split(",").map((name) => ({ name, on: true })) };
  if (view) Object.assign(state, { tab: "analyse", view });
  if (lab) Object.assign(state, { tab: "labs", lab: Number(lab), seed: Number(seed ?? 1) });
  try {
    return v.parse(State, v1 === undefined ? state : await unpacked(v1));
  } catch {
    throw "this link is damaged; perhaps only part of it was copied";
  }
}

async function unpacked(base64: string): Promise<unknown> {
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
