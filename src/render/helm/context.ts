// A template's top-level context holds the chart's files and the cluster's API versions, so one that prints it reads both.

const SERIALISER = String.raw`\b(?:mustT|t)o(?:Yaml|YamlPretty|Json|PrettyJson|RawJson|Toml|String)\b`;
/** The dot or a variable, alone; or the contexts of the subcharts, or of one. */
const OPERAND = String.raw`(?:\$?\.Subcharts(?:\.\w+)?|\.|\$\w*)(?![\w.])`;
/** These give the context back with other keys, or a copy. */
const RESHAPED = String.raw`\(\s*(?:omit|deepCopy|mustDeepCopy|merge\w*|mustMerge\w*)\s+`;
const SERIALISED = new RegExp(
  String.raw`${SERIALISER}\s+(?:${RESHAPED})?(${OPERAND})|(?<![^\s(])(${OPERAND})\s*\|\s*${SERIALISER}`,
  "g",
);
const ASSIGNED = new RegExp(String.raw`(\$\w+)\s*:?=\s*(${OPERAND})\s*-?$`);
const BLOCK = new RegExp(
  String.raw`^(?:(end|else)\b\s*)?(?:(if|with|range|define|block)\b\s*(?:(${OPERAND})\s*-?$)?)?`,
);

/** Whether some template text may hand the top-level context to a function such as `toYaml`. */
export function printsContext(text: string): boolean {
  if (!new RegExp(SERIALISER).test(text)) return false;
  /** For each open block, whether the dot may be that context inside it. */
  const blocks = [true];
  const variables = new Set(["$"]);
  const isContext = (operand = ""): boolean =>
    operand === "." ? blocks.at(-1) === true : variables.has(operand) || operand.includes(".Subcharts");
  for (const [, action = ""] of text.matchAll(/\{\{-?\s*([^{}]*)/g)) {
    const [, closing, opening, subject] = BLOCK.exec(action) ?? [];
    if (closing && blocks.length > 1) blocks.pop();
    if ([...action.matchAll(SERIALISED)].some(([, argument, piped]) => isContext(argument ?? piped))) return true;
    const [, variable, value] = ASSIGNED.exec(action) ?? [];
    if (variable && opening !== "range" && isContext(value)) variables.add(variable);
    // A named template may be given anything.
    if (opening === "define" || opening === "block") blocks.push(true);
    else if (opening === "with") blocks.push(isContext(subject));
    else if (opening || closing === "else") blocks.push(opening !== "range" && isContext("."));
  }
  return false;
}
