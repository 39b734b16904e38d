// The ways in which a chart, a diff or an error message rewrites a value that it embeds.

/** A part of a text, by offsets. The end is not in it. */
export interface TextSpan {
  readonly start: number;
  readonly end: number;
}

export interface Escaping {
  readonly pattern: RegExp;
  readonly decode: (escape: string) => string;
}

/** The one-letter escapes of JSON, YAML and Go. */
const CONTROL: Record<string, string> = {
  0: "\0",
  a: "\x07",
  b: "\b",
  e: "\x1b",
  f: "\f",
  n: "\n",
  r: "\r",
  t: "\t",
  v: "\v",
  N: "\x85",
  _: "\xa0",
  L: "\u2028",
  P: "\u2029",
};
const ENTITIES: Record<string, string> = { "&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"', "&apos;": "'" };

const decodePercent = (escape: string): string => Buffer.from(escape.replaceAll("%", ""), "hex").toString();
const PERCENT = /%[0-7][\da-f]|%[c-f][\da-f](?:%[89ab][\da-f]){1,3}/gi;

export const ESCAPINGS: readonly Escaping[] = [
  {
    pattern: /\\(?:u[\da-fA-F]{4}|U000[\da-fA-F]{5}|x[\da-fA-F]{2}|.)/g,
    decode: (escape) =>
      escape.length > 2
        ? String.fromCodePoint(parseInt(escape.slice(2), 16))
        : (CONTROL[escape.slice(1)] ?? escape.slice(1)),
  },
  { pattern: PERCENT, decode: decodePercent },
  // In a URL's query, as Helm's `urlquery` writes it, a plus is a space.
  {
    pattern: new RegExp(String.raw`${PERCENT.source}|(?<=[\w.~+-])\+`, "gi"),
    decode: (escape) => (escape === "+" ? " " : decodePercent(escape)),
  },
  {
    pattern: /&(?:amp|lt|gt|quot|apos|#\d{1,5}|#x[\da-fA-F]{1,4});/g,
    decode: (escape) => ENTITIES[escape] ?? String.fromCharCode(Number(`0${escape.slice(2, -1)}`)),
  },
  // Single quotes in a shell and in YAML, and the dollar in a container's environment.
  { pattern: /'\\''|'"'"'|''|\$\$/g, decode: (escape) => escape.charAt(0) },
];

/** Finds the next place where one of `ESCAPINGS` may apply. */
export const ANY_ESCAPE = /\\|%[\da-fA-F]{2}|&#?\w{2,6};|''|'"'|\$\$|[\w.~-]\+/g;

export function unescape(text: string, { pattern, decode }: Escaping): string {
  return text.replace(pattern, decode);
}

/** Where these spans of `unescape(text)` stand in the text itself. */
export function spansBeforeUnescape<T extends TextSpan>(spans: readonly T[], text: string, escaping: Escaping): T[] {
  if (spans.length === 0) return [];
  const offsets: number[] = [];
  let next = 0;
  for (const { 0: escape, index } of text.matchAll(escaping.pattern)) {
    while (next < index) offsets.push(next++);
    for (let count = escaping.decode(escape).length; count > 0; count--) offsets.push(index);
    next += escape.length;
  }
  while (next <= text.length) offsets.push(next++);
  return spans.map((span) => ({ ...span, start: offsets[span.start], end: offsets[span.end] }));
}

/** Undefined for bytes that are no text, and for a text that is not base64. */
export function fromBase64(written: string): string | undefined {
  if (!/^[\w+/\s-]*={0,2}$/.test(written.trimEnd())) return undefined;
  const text = Buffer.from(written, "base64").toString();
  return /[\uFFFD\0-\x08]/.test(text) ? undefined : text;
}

/** The runs of base64 in a text that decode to text. */
export function base64RunsIn(text: string): (TextSpan & { readonly decoded: string })[] {
  const runs = [];
  for (const { 0: run, index } of text.matchAll(/[A-Za-z\d+/]{10,}={0,2}/g)) {
    // Nearly all runs are long words or paths, which are not worth decoding.
    const decoded = /^[A-Za-z/][a-z/]{3}[A-Za-z/]{0,40}$/.test(run) ? undefined : fromBase64(run);
    if (decoded) runs.push({ start: index, end: index + run.length, decoded });
  }
  return runs;
}

/** A value in base64: alone, and at each of the three alignments inside a longer text, less the letters that vary. */
export function base64Forms(value: string): string[] {
  const bytes = Buffer.from(value);
  const inner = [0, 1, 2].map((skip) => bytes.subarray(skip, bytes.length - ((bytes.length - skip) % 3)));
  const forms = inner.flatMap((part) =>
    part.length >= 6 ? [part.toString("base64"), part.toString("base64url")] : [],
  );
  return [...new Set([bytes.toString("base64"), ...forms])];
}
