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
import { once } from "../../model/memo.ts";
import { resolvePlain } from "./scalars.ts";

/** In a block scalar, go-yaml refuses a leading tab, and takes these characters for line breaks. */
const NEEDS_ESCAPES = /^\n*\t|[\x85\u2028\u2029]/;

/** One document with sorted keys, laid out like kubectl's, that Kubernetes reads back as the same value. */
export function dumpYaml(value: unknown): string {
  return dump(value, options());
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
