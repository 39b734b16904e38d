import {
  DEFAULT_SCALAR_STYLE_RULES,
  defineScalarTag,
  dump,
  DUMP_SCHEMA,
  type DumpOptions,
  NOT_RESOLVED,
  SCALAR_STYLE_DOUBLE_QUOTED,
  type ScalarLayout,
  type ScalarTagDefinition,
} from "js-yaml";
import { isObject } from "../../support/json.ts";
import { once } from "../../support/memo.ts";
import { resolvePlain } from "./scalars.ts";

/** In a block scalar, go-yaml refuses a leading tab, and takes these characters for line breaks. */
const NEEDS_ESCAPES = /^\n*\t|[\x85\u2028\u2029]/;

/** js-yaml overflows the stack on a string of about twice this length. */
const LONGEST_STRING = 2 ** 20;

/** One document with sorted keys, laid out like kubectl's, that Kubernetes reads back as the same value. */
export function dumpYaml(value: unknown): string {
  const long: string[] = [];
  const shortened = setAsideLongStrings(value, long);
  if (long.length === 0) return dump(value, options());
  return dump(shortened, options()).replace(new RegExp(`${mark()}(\\d+)`, "g"), (_, index: string) =>
    quoted(long[Number(index)]),
  );
}

function setAsideLongStrings(value: unknown, long: string[]): unknown {
  if (typeof value === "string") return value.length > LONGEST_STRING ? `${mark()}${long.push(value) - 1}` : value;
  if (Array.isArray(value)) return value.map((item) => setAsideLongStrings(item, long));
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, setAsideLongStrings(item, long)]));
}

const mark = once(() => `long-${crypto.randomUUID()}-`);

/** JSON's string is YAML's too, once what YAML does not count as printable is escaped. */
function quoted(text = ""): string {
  const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return JSON.stringify(text).replace(/[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]/g, escape);
}

const options = once((): DumpOptions => {
  const integer = DUMP_SCHEMA.lookupScalarTag("tag:yaml.org,2002:int") as ScalarTagDefinition;
  const withBigints = {
    ...integer,
    identify: (value: unknown) => typeof value === "bigint" || integer.identify(value),
  };
  // js-yaml quotes a string that YAML 1.1 or 1.2 would read as something else. This adds what only Kubernetes would.
  const ambiguous = defineScalarTag("!kubernetes", {
    implicit: true,
    resolve: (text) => (typeof resolvePlain(text) === "string" ? NOT_RESOLVED : text),
    identify: () => false,
  });
  return {
    schema: DUMP_SCHEMA.withTags(withBigints, ambiguous),
    scalarStyleRules: [escapeForGo, ...Object.values(DEFAULT_SCALAR_STYLE_RULES)],
    sortKeys: true,
    noRefs: true,
    seqNoIndent: true,
    lineWidth: -1,
    quoteStyle: "double",
  };
});

function escapeForGo(layout: ScalarLayout): void {
  if (NEEDS_ESCAPES.test(layout.node.value)) layout.style = SCALAR_STYLE_DOUBLE_QUOTED;
}
