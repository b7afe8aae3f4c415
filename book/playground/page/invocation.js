// A pass as `-p` spells it, such as `tile:4@j`. This is JavaScript so that the build can use it too.

/**
 * The last two may be empty.
 * @typedef {object} Invocation
 * @property {string} pass
 * @property {string} option
 * @property {string} loop The line or the DO variable of the loops that a pass on loop nests is for.
 */

/** @type {(spelling: string) => Invocation} */
export function parse(spelling) {
  const [, pass = "", option = "", loop = ""] = spelling.match(/^([^:@]*):?([^@]*)@?(.*)/s) ?? [];
  return { pass, option, loop };
}

/** @type {(invocation: Invocation) => string} */
export const spell = ({ pass, option, loop }) => pass + (option && `:${option}`) + (loop && `@${loop}`);
