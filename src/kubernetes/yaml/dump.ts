import { defineScalarTag, dump, DUMP_SCHEMA, NOT_RESOLVED } from "js-yaml";
import { once } from "../../model/memo.ts";
import { resolvePlain } from "./scalars.ts";

/** A string is quoted if any reader could take it for something else: js-yaml knows YAML 1.1 and 1.2, and we Kubernetes. */
const schema = once(() =>
  DUMP_SCHEMA.withTags(
    defineScalarTag("!kubernetes", {
      implicit: true,
      resolve: (text) => (typeof resolvePlain(text) === "string" ? NOT_RESOLVED : text),
      identify: () => false,
    }),
  ),
);

/** One document with sorted keys, laid out like kubectl's, that Kubernetes reads back as the same value. */
export function dumpYaml(value: unknown): string {
  return dump(value, {
    schema: schema(),
    sortKeys: true,
    noRefs: true,
    skipInvalid: true,
    seqNoIndent: true,
    lineWidth: -1,
    quoteStyle: "double",
  });
}
