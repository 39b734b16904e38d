export interface Import {
  readonly path: string;
  /** The path as it is written, quotes and escapes included. */
  readonly literal: string;
  /** False for `importstr` and `importbin`, whose files import nothing. */
  readonly isCode: boolean;
}

// Each token may be left open, which keeps the scan linear. Jsonnet refuses such a file before it imports anything.
const COMMENT = String.raw`(?<comment>(?:\/\/|#)[^\n]*|\/\*[^]*?(?:\*\/|$))`;
const TEXT_BLOCK = String.raw`\|\|\|-?[ \t\r]*\n+(?<indent>[ \t]+)[^\n]*(?:\n+\k<indent>[^\n]*)*(?:\s*\|\|\|)?`;
const VERBATIM = String.raw`@"[^"]*(?:""[^"]*)*"?|@'[^']*(?:''[^']*)*'?`;
const QUOTED = String.raw`"[^"\\]*(?:\\[^][^"\\]*)*"?|'[^'\\]*(?:\\[^][^'\\]*)*'?`;
const WORD = String.raw`\d+(?:\.\d+)?(?:[eE][+-]?\d+)?|[A-Za-z_]\w*`;
const TOKEN = new RegExp(`${COMMENT}|${TEXT_BLOCK}|(?<literal>${VERBATIM}|${QUOTED})|${WORD}`, "g");
const KEYWORDS = new Set(["import", "importstr", "importbin"]);
const ESCAPES = new Map(Object.entries({ b: "\b", f: "\f", n: "\n", r: "\r", t: "\t" }));

/** The imports of some Jsonnet code, less those in comments and strings. */
export function importsIn(code: string): Import[] {
  if (!/import(?:str|bin)?\b/.test(code)) return [];
  const imports: Import[] = [];
  let previous = "";
  for (const { 0: token, groups = {} } of code.matchAll(TOKEN)) {
    const { comment, literal } = groups;
    if (comment) continue;
    if (literal && KEYWORDS.has(previous))
      imports.push({ path: valueOf(literal), literal, isCode: previous === "import" });
    previous = token;
  }
  return imports;
}

function valueOf(literal: string): string {
  const quote = literal.slice(-1);
  if (literal.startsWith("@")) return literal.slice(2, -1).replaceAll(quote + quote, quote);
  return literal
    .slice(1, -1)
    .replace(/\\(?:u([\da-fA-F]{4})|([^]))/g, (_, hex: string | undefined, character: string) =>
      hex ? String.fromCharCode(parseInt(hex, 16)) : (ESCAPES.get(character) ?? character),
    );
}
