// What a Go template's text shows without running it. Helm's and an ApplicationSet's have the same syntax.

import { actionParts, actionsIn } from "../../gotemplate/scanner.ts";

export interface ControlAction {
  /** The first line of its code, without the braces. */
  readonly text: string;
  readonly line: number;
}

/** The chains of fields in some code: `.Values.image.tag` gives `["Values", "image", "tag"]`. */
export function referencesIn(code: string): string[][] {
  return [...code.matchAll(/(?<![\w)])(?:\$\w*)?((?:\.\w+)+)((?: "[^"]*")*)/g)].map(
    ({ 1: fields = "", 2: keys = "", index }) => {
      const isIndexed = code.slice(0, index).endsWith("index ");
      return [...fields.slice(1).split("."), ...(isIndexed && keys ? keys.slice(2, -1).split('" "') : [])];
    },
  );
}

/** The `if`, `with` and `range` actions that enclose a line, the innermost first. */
export function controlsOver(lines: readonly string[], line: number): ControlAction[] {
  const template = lines.join("\n");
  const blocks: ControlAction[][] = [];
  let [current, lineEnd] = [1, lines[0]?.length ?? 0];
  for (const { code = "", offset } of actionsIn(template)) {
    while (offset > lineEnd) lineEnd += (lines[current++]?.length ?? 0) + 1;
    if (current >= line) break;
    const { closes, keyword } = actionParts(code);
    const action = { text: code.trimStart().replace(/\n[^]*/, ""), line: current };
    if (closes === "end") blocks.pop();
    else if (closes === "else") blocks.at(-1)?.push(action);
    else if (keyword && keyword !== "template") blocks.push([action]);
  }
  return blocks.flat().reverse();
}
