// Fetches one part of the module, or says in plain words why it cannot.

import { fileOf } from "./parts.js";
import { type Part, unpack } from "./pieces.js";

/** That of the parts which this page was built with. */
declare const STAMP: string;

const NOT_FOUND = 404;

/** A part could not be had. The next request for it tries again. */
export class Unavailable extends Error {
  override toString(): string {
    return this.message;
  }
}

/** The site now has another build, whose parts do not fit this page's. */
export class Outdated extends Unavailable {
  constructor() {
    super("the playground has been updated since this page was opened; reload it to go on. Your work is not affected");
  }
}

export async function downloadPart(name: string, options: RequestInit): Promise<Part> {
  let part: Part;
  try {
    // The stamp keeps the browser from answering with another build's file from its cache. Hosts ignore it.
    const response = await fetch(`${fileOf(name)}?${STAMP}`, options);
    if (!response.ok) throw refusal(response.status);
    part = await unpack(await response.arrayBuffer());
  } catch (error) {
    throw new Unavailable(`this needs \`${fileOf(name)}\`, but ${trouble(error)}. Your work is not affected`);
  }
  if (part.stamp !== STAMP) throw new Outdated();
  return part;
}

function refusal(status: number): string {
  // A later build need not have the same parts.
  const advice = status === NOT_FOUND ? "; if the playground has been updated, reload the page" : "";
  return `the server answered ${status}${advice}`;
}

function trouble(error: unknown): string {
  if (typeof error === "string") return error;
  if (error instanceof WebAssembly.CompileError) return "it came damaged";
  if (location.protocol === "file:") return "the playground must be opened from a web server, not as a file";
  return "it could not be downloaded; check your connection";
}
