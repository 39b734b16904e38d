import { readableText } from "../../git/readable-text.ts";
import { withHashMasked, withoutHashSuffix } from "../../kubernetes/hash-suffix.ts";
import type { App } from "../../model/fleet.ts";
import type { Snapshot, TreeEntry } from "../../model/snapshot.ts";
import { describe } from "../../queries/describe.ts";
import { scalarsIn } from "../../support/fields.ts";
import { toJsonText } from "../../support/json.ts";
import { likelyMeant } from "../../support/misspelling.ts";
import { escapeRegExp } from "../../support/regexp.ts";
import { BY_PROVISION, provides, type Provision } from "../../sync/cluster/references/provisions.ts";
import { describeUse, resolve } from "../../sync/cluster/references/resolve.ts";
import { type Use, usesOf } from "../../sync/cluster/references/uses.ts";
import { type Indexer, indexOfApp, searchApps, wholeCluster } from "../../sync/cluster/search.ts";
import { isCustom } from "../../sync/submissions.ts";
import type { TouchedApp } from "../hazards.ts";
import type { Observation } from "../rule.ts";
import { sentences } from "../sentences.ts";
import { harmOf, identityOf } from "./removed.ts";

/** The kinds that charts make only if a value such as `serviceAccount.create` says so. */
const OPTIONAL_KINDS = new Set(["ServiceAccount", "ConfigMap", "Secret"]);

const PROVISIONS_BY_KIND: Indexer<Provision> = (resources) =>
  [...BY_PROVISION(resources)].map(([, provision]) => [provision.referent.kind, provision]);

/**
 * New references to something that git lacks. Most such things are made elsewhere, so it takes a further sign: the
 * cluster has one of nearly that name, or the chart would have made it. Only such a sign costs a render.
 */
export async function addedToMissing(app: TouchedApp): Promise<Observation[]> {
  const { head, before, touched } = app;
  const own = await indexOfApp(head, BY_PROVISION);
  const known = new Set(before.flatMap(usesOf).map(({ referent }) => referent.id));
  const added = touched
    .flatMap(({ resource }) => usesOf(resource))
    .filter(({ key, referent }) => key === undefined && !known.has(referent.id) && !own.has(referent.id));
  const observations = added.map(async (use): Promise<Observation[]> => {
    const advice =
      adviceOnName(use, [...own.values()].flat()) ??
      (await adviceOnChart(use, head)) ??
      adviceOnName(use, await spelledAlike(use, head));
    if (!advice || mayBeMadeAtRunTime(use, app) || (await resolve(use, head))) return [];
    return [warning(use, head, sentences(`${describeUse(use)}, which nothing in git renders`, harmOf(use), advice))];
  });
  return [...(await Promise.all(observations)).flat(), ...missingKeys(app, own)];
}

/** The keys and ports that a new object names, in something that its own Application renders without them. */
function missingKeys(
  { head, before, touched }: TouchedApp,
  own: ReadonlyMap<string, readonly Provision[]>,
): Observation[] {
  const keyOf = ({ referent, key }: Use): string => `${withoutHashSuffix(referent.id)} ${key}`;
  const known = new Set(before.flatMap(usesOf).map(keyOf));
  return touched
    .flatMap(({ resource, earlier }) => (earlier ? [] : usesOf(resource)))
    .flatMap((use) => {
      const provisions = own.get(use.referent.id);
      if (!provisions || known.has(keyOf(use)) || provisions.some((each) => provides(each, use.key))) return [];
      const meant = likelyMeant(use.key ?? "", provisions[0]?.keys?.keys() ?? []);
      const advice = meant ? `Did you mean ${meant}?` : "Add it, or correct the reference";
      return [
        warning(use, head, sentences(`${describeUse(use)}, which that object does not have`, harmOf(use), advice)),
      ];
    });
}

function warning(use: Use, app: App, message: string): Observation {
  const subject = { app, resource: use.user, path: use.path };
  return { rule: "broken-reference", severity: "warning", message, identity: identityOf(use), owner: app, subject };
}

function adviceOnName({ referent }: Use, provisions: readonly Provision[]): string | undefined {
  const ofKind = provisions.map((each) => each.referent).filter(({ kind }) => kind === referent.kind);
  const near = ofKind.filter(({ namespace }) => namespace === referent.namespace).map(({ name }) => name);
  const name = withoutHashSuffix(referent.name);
  const hashed = near.find((each) => each !== referent.name && withHashMasked(each) === `${name}-*`);
  const meant = hashed ?? likelyMeant(name, near.map(withoutHashSuffix));
  if (meant) return `Did you mean ${meant}?`;
  const elsewhere = ofKind.find((each) => each.name === referent.name);
  return elsewhere && `Only ${describe(elsewhere)} is rendered. Put both in one namespace`;
}

/** What other Applications provide from a file that spells out a name one edit away. A text search finds just those. */
async function spelledAlike({ referent: { kind, name, namespace } }: Use, app: App): Promise<Provision[]> {
  const pattern = new RegExp(`ame: *["']?(?!${escapeRegExp(name)}(?![\\w.-]))${withinOneEdit(name)}(?![\\w.-])`);
  const query = { indexer: PROVISIONS_BY_KIND, key: kind, terms: [pattern] };
  const hits = await searchApps(wholeCluster(app.instance, app.cluster.id), app, query);
  const spelled = hits.map(async ({ app: other, value }) => {
    const { source, file } = value.provider;
    const snapshot = other.preparation.sources[source]?.fetched?.snapshot;
    if (!snapshot || !file || value.referent.namespace !== namespace) return [];
    return pattern.test(await textOf(snapshot, snapshot.entry(file))) ? [value] : [];
  });
  return (await Promise.all(spelled)).flat();
}

/** The chart computes the name, and has a template for that kind that rendered nothing. A name in the values is an existing object's. */
async function adviceOnChart({ user, referent }: Use, app: App): Promise<string | undefined> {
  const source = app.preparation.sources[user.source];
  const chart = user.file?.replace(/(^|\/)templates\/.*/, "$1");
  if (source?.tool !== "helm" || !source.fetched || chart === undefined || !OPTIONAL_KINDS.has(referent.kind))
    return undefined;
  const { snapshot } = source.fetched;
  if (snapshot.entry(`${chart}templates`)?.kind !== "directory") return undefined;

  const rendered = new Set((await app.preparation.render()).map(({ file }) => file));
  const idle = snapshot.descendants(`${chart}templates`).filter(({ path }) => !rendered.has(path));
  const texts = await Promise.all(idle.map((entry) => textOf(snapshot, entry)));
  const userText = await textOf(snapshot, snapshot.entry(user.file ?? ""));
  // Its name must be written as the reference is, or the template is for another object of the kind.
  const template = idle.find((_, index) => {
    const text = texts[index] ?? "";
    const name = /^ {1,4}name: *(.*\S)/m.exec(text)?.[1];
    const isOfKind = new RegExp(`^kind: *["']?${referent.kind}\\b`, "m").test(text);
    return isOfKind && name && (referent.kind === "ServiceAccount" || userText.includes(`: ${name}\n`));
  });
  if (!template) return undefined;

  const values = await Promise.all([
    textOf(snapshot, snapshot.entry(`${chart}values.yaml`)),
    ...source.valueFiles.map(({ fetched, path }) => textOf(fetched.snapshot, fetched.snapshot.resolve(path))),
  ]);
  const { releaseName: _, ...inline } = source.spec.helm ?? {};
  const name = escapeRegExp(referent.name);
  const spelt = new RegExp(String.raw`(?<!Override"?): *["']?${name}(?![\w.-])`);
  if ([...values, userText, toJsonText(inline)].some((text) => spelt.test(text))) return undefined;
  return `The values switch off ${template.path}, which would make it. Switch it on, or name one that exists`;
}

/** An operator or a Job may make a Secret that it names, as a certificate's is made. */
function mayBeMadeAtRunTime({ referent }: Use, { after }: TouchedApp): boolean {
  if (referent.kind !== "Secret") return false;
  const isName = (value: unknown): boolean => typeof value === "string" && value.split("=").at(-1) === referent.name;
  return after
    .filter((resource) => isCustom(resource) || resource.kind === "Job")
    .some((resource) => {
      const references = new Set(usesOf(resource).map(({ path }) => path.join()));
      return scalarsIn(resource.object.spec, ["spec"]).some(
        ({ path, value }) => isName(value) && !references.has(path.join()),
      );
    });
}

async function textOf(snapshot: Snapshot, entry: TreeEntry | undefined): Promise<string> {
  return ((entry?.kind === "file" && (await readableText(snapshot, entry))) || "").replaceAll("\r\n", "\n");
}

/** The source of a pattern for the texts that are one edit away from a name, and for the name itself. */
function withinOneEdit(name: string): string {
  const variants = [...name].flatMap((character, index) => {
    const [before, after] = [name.slice(0, index), name.slice(index + 1)].map(escapeRegExp);
    const swapped = escapeRegExp(name.charAt(index + 1) + character + name.slice(index + 2));
    return [`${before}\\S?${after}`, `${before}\\S${escapeRegExp(character)}${after}`, `${before}${swapped}`];
  });
  return `(?:${variants.join("|")}|${escapeRegExp(name)}\\S)`;
}
