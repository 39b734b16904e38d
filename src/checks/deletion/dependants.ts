import { isCrd } from "../../kubernetes/identity.ts";
import type { App, Change, Resource } from "../../model/fleet.ts";
import { stringAt } from "../../model/json.ts";
import { listed } from "../../model/wording.ts";
import { ask, cluesFor, entriesOf, type Indexer, wholeCluster } from "../../sync/neighbours.ts";
import { instanceIn, pairOf } from "../../model/sides.ts";
import { listVictims } from "./stateful.ts";
import type { Config } from "../../config/schema.ts";

const BY_CONTAINER: Indexer<Resource> = (resources) =>
  resources.flatMap((resource) => [
    [`namespace ${resource.namespace}`, resource],
    [`kind ${resource.group}/${resource.kind}`, resource],
  ]);

/** A sentence on what is still rendered at head inside a Namespace or of a CRD, all of which Kubernetes deletes with it. */
export async function describeDependants(
  resource: Resource,
  app: App,
  { change, config }: { change: Change; config: Config },
): Promise<string | undefined> {
  const question = questionAbout(resource);
  const instance = instanceIn(change.head, app.instance);
  if (!question || !instance) return undefined;
  const head = pairOf(app, change)?.head;
  const answers = await ask(wholeCluster(instance, app.cluster.id), head ?? app, {
    ...question,
    indexer: BY_CONTAINER,
  });
  const others = answers.filter((answer) => answer.app !== head);
  const own = (head && (await entriesOf(head, BY_CONTAINER)).get(question.key)) ?? [];
  const victims = [...own, ...others.map(({ value }) => value)];
  if (victims.length === 0) return undefined;
  const owners = [...new Set(others.map((answer) => answer.app.name))];
  const whose = owners.length > 0 ? `, which hits ${listed(owners)} too` : "";
  return `Deleting ${resource.kind} ${resource.name} deletes ${listVictims(victims, config)}${whose}`;
}

function questionAbout(resource: Resource): { key: string; clues: string[] } | undefined {
  if (resource.group === "" && resource.kind === "Namespace") {
    return { key: `namespace ${resource.name}`, clues: cluesFor({ namespace: resource.name, kind: "", name: "" }) };
  }
  if (!isCrd(resource)) return undefined;
  const group = stringAt(resource.object, "spec", "group") ?? "";
  const kind = stringAt(resource.object, "spec", "names", "kind") ?? "";
  return { key: `kind ${group}/${kind}`, clues: [group, kind] };
}
