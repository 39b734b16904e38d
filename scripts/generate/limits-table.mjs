import * as shared from "../../src/support/limits.ts";
import * as templates from "../../src/gotemplate/limits.ts";
import { table } from "./table.mjs";

const SOURCES = { "src/support/limits.ts": shared, "src/gotemplate/limits.ts": templates };

/** Each exported number of the limits' files, with the comment above it. */
export function limitsTable(read) {
  const rows = Object.entries(SOURCES).flatMap(([file, exported]) => {
    const found = read(file).matchAll(/\/\*\*((?:(?!\*\/)[^])*)\*\/\s*export const (\w+)/g);
    const comments = new Map(
      [...found].map(([, comment, name]) => [name, comment.replace(/\s*\n\s*\*?\s*/g, " ").trim()]),
    );
    const missing = Object.keys(exported).find((name) => typeof exported[name] === "number" && !comments.has(name));
    if (missing) throw new Error(`${missing} in ${file} needs a comment.`);
    return [...comments]
      .filter(([name]) => typeof exported[name] === "number")
      .map(([name, comment]) => [comment, amount(exported[name]), `\`${name}\``]);
  });
  return table(["What is counted", "Limit", "Name"], rows);
}

function amount(value) {
  const [unit, size] =
    [
      ["Gi", 2 ** 30],
      ["Mi", 2 ** 20],
    ].find(([, candidate]) => value % candidate === 0) ?? [];
  return unit ? `${value / size} ${unit}` : value.toLocaleString("en");
}
