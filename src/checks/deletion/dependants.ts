import type { Config } from "../../config/schema.ts";
import { isCrd } from "../../kubernetes/identity.ts";
import type { App, Resource } from "../../model/fleet.ts";
import { stringAt } from "../../support/json.ts";
import { listed } from "../../support/wording.ts";
import { isLive, isNamespace } from "../../sync/fate.ts";
import { ask, cluesFor, entriesOf, type Indexer, wholeCluster } from "../../sync/neighbours.ts";
import { listVictims } from "./victims.ts";

const BY_CONTAINER: Indexer<Resource> = (resources) =>
  resources.filter(isLive).flatMap((resource) => [
    [`namespace ${resource.namespace}`, resource],
    [`kind ${resource.group}/${resource.kind}`, resource],
  ]);

/** A sentence on what is live inside a Namespace or of a CRD, all of which Kubernetes deletes with it. `app` is of the base. */
export async function describeDependants(resource: Resource, app: App, config: Config): Promise<string | undefined> {
  const question = questionAbout(resource);
  if (!question) return undefined;
  const answers = await ask(wholeCluster(app.instance, app.cluster.id), app, { ...question, indexer: BY_CONTAINER });
  const others = answers.filter((answer) => answer.app !== app);
  const own = (await entriesOf(app, BY_CONTAINER)).get(question.key) ?? [];
  const victims = [...own, ...others.map(({ value }) => value)];
  if (victims.length === 0) return undefined;
  const owners = [...new Set(others.map((answer) => answer.app.name))];
  const whose = owners.length > 0 ? `, which hits ${listed(owners)} too` : "";
  return `Deleting ${resource.kind} ${resource.name} deletes ${listVictims(victims, config)}${whose}`;
}

function questionAbout(resource: Resource): { key: string; clues: string[] } | undefined {
  if (isNamespace(resource)) {
    return { key: `namespace ${resource.name}`, clues: cluesFor({ namespace: resource.name, kind: "", name: "" }) };
  }
  if (!isCrd(resource)) return undefined;
  const group = stringAt(resource.object, "spec", "group") ?? "";
  const kind = stringAt(resource.object, "spec", "names", "kind") ?? "";
  return { key: `kind ${group}/${kind}`, clues: [group, kind] };
}
