import type { App } from "../../../model/fleet.ts";
import { describe } from "../../../queries/describe.ts";
import { indexOfApp, searchApps, searchTermsFor, wholeCluster } from "../search.ts";
import { BY_PROVISION, provides, type Provision } from "./provisions.ts";
import type { Use } from "./uses.ts";

/** What satisfies a reference on this Application's side: one of its own objects, else one of its cluster's. */
export async function resolve(
  { referent, key }: Pick<Use, "referent" | "key">,
  app: App,
): Promise<Provision | undefined> {
  const own = (await indexOfApp(app, BY_PROVISION)).get(referent.id);
  if (own) return own.find((provision) => provides(provision, key));
  // Do not search for the kind: a Certificate makes a Secret without containing that word.
  const query = { indexer: BY_PROVISION, key: referent.id, terms: searchTermsFor({ ...referent, kind: "" }) };
  const hits = await searchApps(wholeCluster(app.instance, app.cluster.id), app, query);
  return hits.find(({ value }) => provides(value, key))?.value;
}

/** Such as "Deployment shop/web needs the key token of Secret shop/api". */
export function describeUse({ user, referent, key }: Use): string {
  const part = key === undefined ? "" : `the ${referent.kind === "Service" ? "port" : "key"} ${key} of `;
  return `${describe(user)} needs ${part}${describe(referent)}`;
}
