// What a Go template's text shows without running it. Helm's and an ApplicationSet's have the same syntax.

export interface ControlAction {
  /** Less its braces. */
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
  const blocks: ControlAction[][] = [];
  for (const [index, content] of lines.slice(0, line - 1).entries()) {
    for (const [, text = "", keyword] of content.matchAll(/\{\{-?\s*((if|with|range|define|block|else|end)\b[^}]*)/g)) {
      if (keyword === "end") blocks.pop();
      else if (keyword === "else") blocks.at(-1)?.push({ text, line: index + 1 });
      else blocks.push([{ text, line: index + 1 }]);
    }
  }
  return blocks.flat().reverse();
}
