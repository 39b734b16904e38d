import { withoutHashSuffix } from "../../kubernetes/hash-suffix.ts";
import type { App, Pair, Resource } from "../../model/fleet.ts";
import type { Severity } from "../../model/rules.ts";
import { byId, comparableHead, renderedPair, type RenderedPair, resourcesOf } from "../../queries/change.ts";
import { describe } from "../../queries/describe.ts";
import { groupBy } from "../../support/memo.ts";
import { BY_PROVISION, isGenerated } from "../../sync/cluster/references/provisions.ts";
import { describeUse, resolve } from "../../sync/cluster/references/resolve.ts";
import { BY_REFERENT, type Use, usesOf } from "../../sync/cluster/references/uses.ts";
import { indexOfApp } from "../../sync/cluster/search.ts";
import { podsWithoutAccount } from "../../sync/problems/index.ts";
import { touchedIn } from "../hazards.ts";
import { addedToMissing } from "../references/added.ts";
import { misspeltServiceHosts } from "../references/hosts.ts";
import { monitorsWithoutTargets } from "../references/monitors.ts";
import { harmOf, identityOf, removedReferents } from "../references/removed.ts";
import { selectorsThatJustMiss, servicesWithoutPods } from "../references/selectors.ts";
import { undefinedVariables } from "../references/variables.ts";
import type { ChangeContext, Observation, Rule } from "../rule.ts";
import { sentences } from "../sentences.ts";
import { observeProblems } from "../sync-problems.ts";

// A reference that never resolved in git most likely names something made elsewhere, so it takes a regression to block.
export const rule: Rule = {
  /** Kustomize rewrites a reference to a generated name only where it recognises the field and the namespace. */
  async inspect(app) {
    const hashed = ((await resourcesOf(app)) ?? []).filter(({ name }) => withoutHashSuffix(name) !== name);
    const observations = hashed.map(async (generated) => {
      const [use, ...others] = (await indexOfApp(app, BY_REFERENT)).get(withoutHashSuffix(generated.id)) ?? [];
      if (!use || (await resolve(use, app))) return [];
      const advice = `Only ${generated.name} is rendered: kustomize did not add the hash to this reference. Generate it in the kustomization that holds its user, with the same namespace`;
      return [use, ...others]
        .filter(({ key }) => key === undefined)
        .map((each) => observe(each, app, { severity: "error", advice }));
    });
    return (await Promise.all(observations)).flat();
  },

  async compare(pair, context) {
    const { base, head, unknown } = pair;
    if (base && !head && !unknown) return removedReferents(base, undefined, context);
    const comparable = await comparableHead(pair);
    const unmet = observeProblems("broken-reference", comparable ? await podsWithoutAccount(base, comparable) : []);
    const found = await Promise.all([regressions(pair, context), likelyBroken(pair, context)]);
    return [...unmet, ...found.flat()];
  },
};

/** References that resolved at the base, and no longer do. */
async function regressions(pair: Pair, context: ChangeContext): Promise<Observation[]> {
  const sides = await renderedPair(pair);
  if (!sides || sides.base.cluster.id !== sides.head.cluster.id) return [];
  const found = await Promise.all([
    editedToMissing(sides),
    removedReferents(sides.base, sides.head, context),
    servicesWithoutPods(sides, context),
  ]);
  return found.flat();
}

/** What only warns. It comes last, so that a more certain finding about the same reference is the one that is kept. */
async function likelyBroken(pair: Pair, context: ChangeContext): Promise<Observation[]> {
  const app = await touchedIn(pair);
  if (!app) return [];
  const found = await Promise.all([
    addedToMissing(app),
    monitorsWithoutTargets(app, context),
    selectorsThatJustMiss(app),
    misspeltServiceHosts(app),
  ]);
  return [...found.flat(), ...undefinedVariables(app)];
}

/** References that were edited from something which git has to something which it lacks. */
async function editedToMissing(sides: RenderedPair): Promise<Observation[]> {
  const observations = sides.after.flatMap((user) => {
    const earlier = byId(sides.before).get(user.id);
    if (!earlier || earlier.object === user.object) return [];
    const dropped = groupBy(usesOnlyIn(earlier, user), slotOf);
    return usesOnlyIn(user, earlier).map((use) => judgeEdit(use, dropped.get(slotOf(use)) ?? [], sides));
  });
  return (await Promise.all(observations)).flat();
}

async function judgeEdit(
  use: Use,
  replaced: readonly Use[],
  { base, head, before, after }: RenderedPair,
): Promise<Observation[]> {
  const own = await indexOfApp(head, BY_PROVISION);
  const isKeyOfOwn = use.key !== undefined && own.has(use.referent.id);
  if ((replaced.length === 0 && !isKeyOfOwn) || (await resolve(use, head))) return [];
  // The reference to the whole object speaks for its keys.
  const whole = await resolve({ ...use, key: undefined }, head);
  if (use.key !== undefined && !whole) return [];
  const resolved = await Promise.all(replaced.map((earlier) => resolve(earlier, base)));
  const former = replaced.find((_, index) => resolved[index]);
  if (use.key !== undefined) {
    return [
      observe(use, head, {
        severity: former && whole && !isGenerated(whole) ? "error" : "warning",
        advice: "That object does not have it. Add it, or correct the reference",
      }),
    ];
  }
  if (!former) return [];
  // When the old object leaves with its reference and none takes its place, as under a chart's `existingSecret`, the new one is made elsewhere.
  const isHandedOver =
    !own.has(former.referent.id) && !after.some(({ id, kind }) => kind === use.referent.kind && !byId(before).has(id));
  const advice = `It used ${describe(former.referent)}, but nothing in git renders the new one. Correct the name, or make sure that it exists before this merges`;
  return [observe(use, head, { severity: isHandedOver || use.weak ? "warning" : "error", advice })];
}

function usesOnlyIn(resource: Resource, other: Resource): Use[] {
  const shared = new Set(usesOf(other).map(identityOf));
  return usesOf(resource).filter((use) => !shared.has(identityOf(use)));
}

/** The field, whichever item of a list it is in. */
function slotOf({ path }: Use): string {
  return path.filter((step) => typeof step === "string").join(".");
}

function observe(use: Use, app: App, { severity, advice }: { severity: Severity; advice: string }): Observation {
  const message = sentences(describeUse(use), harmOf(use), advice);
  return {
    rule: "broken-reference",
    severity,
    message,
    identity: identityOf(use),
    owner: app,
    subject: { app, resource: use.user, path: use.path },
  };
}
