import { withoutHashSuffix } from "../../kubernetes/hash-suffix.ts";
import type { App, Resource } from "../../model/fleet.ts";
import { byId, pairOf, resourcesOf } from "../../queries/change.ts";
import { describe } from "../../queries/describe.ts";
import { isEqual, stringAt } from "../../support/json.ts";
import { BY_PROVISION, type Provision } from "../../sync/cluster/references/provisions.ts";
import { indexOfApp, searchApps, searchTermsFor, wholeCluster } from "../../sync/cluster/search.ts";
import type { Observation, RuleContext } from "../rule.ts";
import { sentences } from "../sentences.ts";

const MAKERS = ["ExternalSecret", "Certificate"];

/** Secrets that git holds, and that an ExternalSecret or a Certificate writes as well. */
export async function secretsWrittenTwice(app: App, { change }: RuleContext): Promise<Observation[]> {
  const pair = pairOf(app, change);
  const [before, after] = await Promise.all([resourcesOf(pair?.base), resourcesOf(pair?.head)]);
  const observations: Observation[] = [];
  for (const provisions of (await indexOfApp(app, BY_PROVISION)).values()) {
    const [first] = provisions.filter(({ referent }) => referent.kind === "Secret");
    if (!first) continue;
    const { referent, provider } = first;
    const isSecret = provider === referent;
    // Other Applications are searched only for what the change touches, and alike on both sides.
    const [earlier, later] = [before, after].map((resources) => resources && byId(resources).get(provider.id)?.object);
    const isTouched = !change || (isSecret ? !earlier : !isEqual(earlier, later));
    const searches =
      !isTouched || withoutHashSuffix(referent.name) !== referent.name
        ? []
        : isSecret
          ? MAKERS
          : writesWholeSecret(first)
            ? ["Secret"]
            : [];
    const all = [...provisions];
    for (const kind of searches) {
      const query = { indexer: BY_PROVISION, key: referent.id, terms: searchTermsFor({ ...referent, kind }) };
      all.push(...(await searchApps(wholeCluster(app.instance, app.cluster.id), app, query)).map(({ value }) => value));
    }
    const maker = all.find(writesWholeSecret);
    // cert-manager fills one that has no data and leaves the rest alone. External Secrets takes over the whole object.
    const isContested = ({ keys }: Provision): boolean =>
      keys !== undefined || maker?.provider.kind === "ExternalSecret";
    const secret = all.find(
      (each) => each.provider === each.referent && isContested(each) && each.provider.hooks.length === 0,
    );
    const own = [maker, secret].find((each) => each && provisions.includes(each));
    if (secret && maker && own) observations.push(observe(app, own.provider, secret.provider, maker.provider));
  }
  return observations;
}

function writesWholeSecret({ provider }: Provision): boolean {
  const policy = stringAt(provider.object, "spec", "target", "creationPolicy") ?? "Owner";
  return MAKERS.includes(provider.kind) && policy !== "Merge" && policy !== "None";
}

function observe(app: App, own: Resource, secret: Resource, maker: Resource): Observation {
  return {
    rule: "shared-resource",
    severity: "warning",
    message: sentences(
      `${describe(secret)} is in git, and ${describe(maker)} writes it too, so Argo CD and that controller may overwrite each other for ever`,
      "Give one of the two Secrets another name, or take it out of git, under Prune=false",
    ),
    identity: `${secret.id} ${maker.id}`,
    owner: app,
    subject: { app, resource: own, path: ["metadata", "name"] },
  };
}
