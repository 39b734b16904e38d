// Mirrors Kubernetes v1.34: staging/src/k8s.io/apiserver/pkg/cel/escaping.go.

const RESERVED = new Set(
  "true false null in as break const continue else for function if import let loop package namespace return var void while".split(
    " ",
  ),
);
const ESCAPES = new Map([
  ["__", "__underscores__"],
  [".", "__dot__"],
  ["-", "__dash__"],
  ["/", "__slash__"],
]);

/** The names by which a CEL rule can reach a property. A reserved word has two. */
export function celNamesOf(property: string): string[] {
  if (RESERVED.has(property)) return [property, `__${property}__`];
  return [property.replace(/__|[-./]/g, (part) => ESCAPES.get(part) ?? part)];
}

/** A CEL string or comment. An unclosed string matches too, to keep the search linear. */
const STRING_LITERAL =
  /[rR]?(?:"""[^]*?(?:"""|$)|'''[^]*?(?:'''|$))|[rR](?:"[^"]*"?|'[^']*'?)|"(?:\\.|[^"\\])*"?|'(?:\\.|[^'\\])*'?|\/\/.*/;

/** A rule cut into code and, at the odd indices, its strings and comments. */
export function splitLiterals(rule: string): string[] {
  return rule.split(new RegExp(`(${STRING_LITERAL.source})`));
}

/** The fields that an expression reads directly from any of these variables. */
export function fieldsReadFrom(variables: readonly string[], expression: string): string[] {
  const selections = codeOf(expression).matchAll(/(?<![\w.])(\w+)\.(\w+)\b(?!\s*\()/g);
  return [...selections].flatMap(([, variable = "", field = ""]) => (variables.includes(variable) ? field : []));
}

export function codeOf(rule: string): string {
  return splitLiterals(rule)
    .filter((_, index) => index % 2 === 0)
    .join('""');
}
