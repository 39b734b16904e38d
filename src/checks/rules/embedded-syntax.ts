import { withHashMasked } from "../../kubernetes/hash-suffix.ts";
import { groupVersionOf, isCrd } from "../../kubernetes/identity.ts";
import { formatPath } from "../../kubernetes/server/problem.ts";
import { parseJson } from "../../kubernetes/yaml/index.ts";
import { renderedPair } from "../../queries/change.ts";
import { type FieldPath, isObject, type Json, type JsonObject, stringAt, valueAt } from "../../support/json.ts";
import { oncePerPair } from "../../support/memo.ts";
import { parseYamlStream, refusalOf } from "../files/parsing.ts";
import type { Observation, Rule } from "../rule.ts";

// JSON or YAML inside a string, such as a ConfigMap's file, that parsed at the base and no longer does.

interface TextEdit {
  readonly path: FieldPath;
  readonly before: string;
  readonly after: string;
}

/** JSON that a shell script passes in single quotes, as to curl. */
const QUOTED_JSON = /(?<=')\{\s*"[^']*\}(?=')/g;
/** What the program that reads the text fills in first. */
const PLACEHOLDER = /\{\{[^\n]*?\}\}|\$\{[^}\n]*\}|\$\(\w+\)|\$\w+|\{%[^\n]*?%\}|<%[^\n]*?%>/g;

export const rule: Rule = {
  async compare(pair) {
    const sides = await renderedPair(pair);
    if (!sides) return [];
    // A generated ConfigMap gets a new name with each edit.
    const earlier = new Map(sides.before.map(({ id, object }) => [withHashMasked(id), object]));
    return sides.after.flatMap((resource) => {
      const before = isCrd(resource) ? undefined : earlier.get(withHashMasked(resource.id));
      return (before ? brokenTexts(before, resource.object) : []).map(({ path, problem }): Observation => {
        const message = `In ${resource.kind} ${resource.name}, ${formatPath(path)} held ${problem}. The sync succeeds, and the program that reads it fails. Correct the syntax.`;
        const [identity, subject] = [`${resource.id} ${formatPath(path)}`, { app: sides.head, resource, path }];
        return { rule: "embedded-syntax", severity: "warning", message, identity, owner: sides.head, subject };
      });
    });
  },
};

const brokenTexts = oncePerPair((before: JsonObject, after: JsonObject) =>
  textEdits(before, after, []).flatMap((edit) => {
    const problem = problemIn(decoded(edit, after));
    return problem ? [{ path: edit.path, problem }] : [];
  }),
);

/** The strings that differ. List items are paired by name where they have one. */
function textEdits(before: Json | undefined, after: Json | undefined, path: FieldPath): TextEdit[] {
  if (before === after) return [];
  if (typeof before === "string" && typeof after === "string") return [{ path, before, after }];
  if (isObject(before) && isObject(after)) {
    const keys = Object.keys(after).filter((key) => before[key] !== after[key]);
    return keys.flatMap((key) => textEdits(valueAt(before, key), after[key], [...path, key]));
  }
  if (!Array.isArray(before) || !Array.isArray(after)) return [];
  return after.flatMap((item, index) => {
    const name = stringAt(item, "name");
    const inPlace = before.length === after.length ? before[index] : undefined;
    const earlier =
      name === stringAt(inPlace, "name") ? inPlace : name && before.find((each) => stringAt(each, "name") === name);
    return textEdits(earlier, item, [...path, index]);
  });
}

function decoded(edit: TextEdit, object: JsonObject): TextEdit {
  if (groupVersionOf(object).group !== "" || object.kind !== "Secret" || edit.path[0] !== "data") return edit;
  const decode = (text: string): string => Buffer.from(text, "base64").toString();
  return { ...edit, before: decode(edit.before), after: decode(edit.after) };
}

/** Follows "held". */
function problemIn({ path, before, after }: TextEdit): string | undefined {
  const key = String(path.at(-1));
  if (/\.ya?ml$/.test(key)) {
    const reason = breakage(before, after, parseYamlStream);
    // A tag such as `!secret` is for the program to know.
    return reason && !/\btag\b/.test(reason) ? `valid YAML, and no longer does (${reason})` : undefined;
  }
  if ([before, after].every((text) => /^\s*(?:\{|\[\s*[{"\]])/.test(text)) || key.endsWith(".json")) {
    const reason = breakage(before, after, parseJson);
    // A field with no such name may take YAML too, of which JSON is one form.
    const isYaml = (): boolean => /^(?:values|patch)$/.test(key) && !refusalOf(() => parseYamlStream(after));
    return reason && !isYaml() ? `valid JSON, and no longer does (${reason})` : undefined;
  }
  const [earlier, later] = [before.match(QUOTED_JSON) ?? [], after.match(QUOTED_JSON) ?? []];
  const isBroken =
    earlier.length === later.length && later.some((text, at) => breakage(earlier[at] ?? "", text, parseJson));
  return isBroken ? "a command with valid JSON in quotes, and that JSON no longer parses" : undefined;
}

/** The parser's complaint about the new text, if it had none about the old. */
function breakage(before: string, after: string, parse: (text: string) => unknown): string | undefined {
  const complaint = (text: string): string | undefined => {
    const refusal = refusalOf(() => parse(text));
    return refusal && refusalOf(() => parse(filledIn(text))) && refusal.message;
  };
  const reason = after.trim() === "" ? undefined : complaint(after);
  return reason !== undefined && complaint(before) === undefined ? reason : undefined;
}

/** With a number for each placeholder, and without the lines that hold nothing else. */
function filledIn(text: string): string {
  const lines = text
    .split("\n")
    .map((line) => (line.replace(PLACEHOLDER, "").trim() ? line.replace(PLACEHOLDER, "1") : ""));
  return lines.join("\n");
}
