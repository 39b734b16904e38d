import type { ClusterToList } from "../../applicationset/cluster-lines.ts";
import type { Selector } from "../../applicationset/selector.ts";
import { SECRET_TYPE_LABEL } from "../../argocd/secrets.ts";
import { isObject, type Json, type JsonObject } from "../../support/json.ts";
import { memoize } from "../../support/memo.ts";

/** What is known of a cluster, by the cluster generator's parameter: `name`, `server`, `metadata.labels.env`. */
export type ClusterFacts = Readonly<Record<string, string>>;

export const LABEL = "metadata.labels.";
export const ANNOTATION = "metadata.annotations.";

/** The values that a selector allows for one key. */
interface Choice {
  readonly key: string;
  readonly values: readonly string[];
}

/** A selector with several long lists has too many combinations to try. */
const MOST_COMBINATIONS = 256;

const CLUSTER_PARAMETER = /^(?:name|nameNormalized|server|metadata\.(?:labels|annotations)\..*)$/;

const QUOTED = String.raw`["\x60](?<key>[\w./-]+)["\x60]`;
const FIELD = "(?<field>labels|annotations)";
/** The ways in which a template, a merge key or a post selector names a label or an annotation. */
const REFERENCES = [
  String.raw`metadata\.${FIELD}\.(?<key>[\w./-]*\w)`,
  String.raw`(?:index|get|hasKey) +\S*metadata\.${FIELD}\)? +${QUOTED}`,
  String.raw`"${FIELD}"\)? +${QUOTED}`,
  String.raw`dig +${QUOTED} +(?:"[^"]*"|\S+) +\S*metadata\.${FIELD}`,
].map((source) => new RegExp(source, "g"));

const parametersRead = new WeakMap<JsonObject, readonly string[]>();

/** The labels and annotations that a set reads, other than through a cluster selector. */
export function parametersReadBy(spec: JsonObject): readonly string[] {
  return memoize(parametersRead, spec, () => {
    const found = textsIn(spec)
      .filter((text) => text.includes("metadata"))
      .flatMap((text) => REFERENCES.flatMap((reference) => [...text.matchAll(reference)]))
      .map(({ groups }) => `metadata.${groups?.field}.${groups?.key}`);
    return [...new Set(found)];
  });
}

/** Every string and key, at any depth. */
export function textsIn(value: Json | undefined): string[] {
  if (Array.isArray(value)) return value.flatMap(textsIn);
  if (isObject(value)) return Object.entries(value).flatMap(([key, item]) => [key, ...textsIn(item)]);
  return typeof value === "string" ? [value] : [];
}

/** The labels of clusters that a selector matches: one cluster, or one for each listed value of a label that is `read`. */
export function labelsMatching(selector: Selector, read: readonly string[]): ClusterFacts[] {
  const choices = requirementsOf(selector)
    .filter(({ key }) => key !== SECRET_TYPE_LABEL)
    .map(({ key, values }) => ({ key: LABEL + key, values: read.includes(LABEL + key) ? values : values.slice(0, 1) }));
  return combinationsOf(choices);
}

/** The clusters that post selectors ask for by name, server, label or annotation. */
export function factsMatching(postSelectors: readonly Selector[]): ClusterFacts[] {
  const choices = postSelectors.flatMap(requirementsOf).filter(({ key }) => CLUSTER_PARAMETER.test(key));
  return combinationsOf(choices).map(factsOf);
}

/** The facts that a cluster generator's parameters give. */
export function factsOf({ nameNormalized, ...parameters }: ClusterFacts): ClusterFacts {
  const name = parameters.name ?? nameNormalized;
  return name === undefined ? parameters : { ...parameters, name };
}

function requirementsOf({ matchLabels = {}, matchExpressions = [] }: Selector): Choice[] {
  return [
    ...Object.entries(matchLabels).map(([key, value]) => ({ key, values: [value] })),
    ...matchExpressions.flatMap(({ key = "", operator, values = [] }) => (operator === "In" ? { key, values } : [])),
  ];
}

function combinationsOf(choices: readonly Choice[]): ClusterFacts[] {
  return choices.reduce<ClusterFacts[]>(
    (combinations, { key, values }) =>
      combinations.flatMap((facts) => values.map((value) => ({ ...facts, [key]: value }))).slice(0, MOST_COMBINATIONS),
    [{}],
  );
}

/** The labels and annotations that a cluster needs, with any value, for the set to select it and expand. */
export function parametersNeeded(selector: Selector, read: readonly string[]): string[] {
  const under = (wanted: string): string[] =>
    (selector.matchExpressions ?? []).filter(({ operator }) => operator === wanted).map(({ key }) => LABEL + key);
  const absent = [...under("DoesNotExist"), LABEL + SECRET_TYPE_LABEL];
  return [...new Set([...read, ...under("Exists")])].filter((parameter) => !absent.includes(parameter));
}

export function clusterWith(facts: ClusterFacts): ClusterToList {
  const under = (prefix: string): Record<string, string> =>
    Object.fromEntries(
      Object.entries(facts).flatMap(([key, value]) =>
        key.startsWith(prefix) ? [[key.slice(prefix.length), value]] : [],
      ),
    );
  return { name: facts.name, server: facts.server, labels: under(LABEL), annotations: under(ANNOTATION) };
}

export function agree(a: ClusterFacts, b: ClusterFacts): boolean {
  return Object.entries(a).every(([key, value]) => (b[key] ?? value) === value);
}

/** `env` for `metadata.labels.example.com/env`, as part of a DNS label. */
export function shortName(text: string): string {
  const last =
    text
      .replace(/^metadata\.\w+\./, "")
      .replace(/\/$/, "")
      .split("/")
      .at(-1) ?? "";
  return last
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "-")
    .replace(/^-|-$/g, "");
}
