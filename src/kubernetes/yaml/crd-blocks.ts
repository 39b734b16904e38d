// Two thirds of a large chart's CRDs are repeated blocks: the schema of a container stands in many of them, and a release
// changes few. So each block is parsed on its own, and equal ones become the very same value, which is quick to compare.

import { randomUUID } from "node:crypto";
import { unlessFault } from "../../support/errors.ts";
import { isObject, type Json, type JsonObject, setEntry } from "../../support/json.ts";

/** A smaller document has too few blocks to repay the search. */
const LEAST_LENGTH = 32 * 1024;
const CRD = /^kind: CustomResourceDefinition$/m;
/** With a YAML anchor or a `%TAG` directive, one block can depend on another, and cannot be parsed alone. */
const ANCHOR_OR_DIRECTIVE = /(?<![\w&])&[\w-]|^%/m;
/** A key alone on its line, with the 4 to 80 lines below it that are indented further, up to a line that is not. */
const BLOCK = /^(( +)\w[\w.-]*:)\n(?=((?:\2 .*\n|\n){4,80}))\3(?!\2 | *[#\n])/gm;
/** Stands for a block while the rest is parsed. The braces that follow it are an error inside `{}` or `[]`, as a block is. */
const MARK = `block-${randomUUID()}`;

const blockValues = new WeakSet<JsonObject | Json[]>();

/**
 * The value of a large CRD. Undefined for any other text, for an invalid one, and where what looked like a block is
 * part of a string. The text is one document, with no tab and no carriage return.
 */
export function parseByBlocks(
  text: string,
  parse: Record<"whole" | "block", (text: string) => Json>,
): Json | undefined {
  if (text.length < LEAST_LENGTH || !CRD.test(text) || ANCHOR_OR_DIRECTIVE.test(text)) return undefined;
  const blocks = new Map<string, string>();
  const outline = text.replace(BLOCK, (block, key: string) => {
    const mark = `${MARK}{${blocks.size}}`;
    blocks.set(mark, block);
    return `${key} ${mark}\n`;
  });
  const fill = (value: Json | undefined): void => {
    if (Array.isArray(value)) value.forEach(fill);
    if (!isObject(value)) return;
    for (const [key, item] of Object.entries(value)) {
      const block = typeof item === "string" && item.startsWith(MARK) ? blocks.get(item) : undefined;
      if (block === undefined) fill(item);
      else {
        const [inner] = Object.values(parse.block(block) as JsonObject);
        if (typeof inner === "object" && inner) blockValues.add(inner);
        setEntry(value, key, inner);
        blocks.delete(item as string);
      }
    }
  };
  return unlessFault(() => {
    const value = parse.whole(outline);
    fill(value);
    return blocks.size === 0 ? value : undefined;
  });
}

/** Whether a value is such a block, so that work on it is worth keeping for the other CRDs that have it. */
export function isCrdBlock(value: JsonObject | Json[]): boolean {
  return blockValues.has(value);
}
