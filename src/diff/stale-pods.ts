import { podTemplateOf } from "../kubernetes/pod-spec.ts";
import type { Effect } from "../model/application-change.ts";
import type { Resource } from "../model/fleet.ts";
import { isEqual, type JsonObject, listAt, objectAt, stringAt } from "../support/json.ts";
import { listed } from "../support/wording.ts";
import { type Use, usesOf } from "../sync/cluster/references/uses.ts";
import { ROLLING_KINDS } from "./effects.ts";
import type { ObjectPair } from "./pairing.ts";
import { withoutRandom } from "./random.ts";

/** Annotations that ask a controller, Reloader or Wave, to restart a workload when its configuration changes. */
const RELOADER = /reloader\.stakater\.com\/|^wave\.pusher\.com\//;

/** Names the workloads that read an edited ConfigMap or Secret only as they start, and that do not restart. */
export function stalePodsOf({ before, after }: ObjectPair, all: readonly ObjectPair[]): Effect[] {
  if (!before || !after || before.id !== after.id || !/^\/(?:ConfigMap|Secret)\//.test(after.id)) return [];
  const [was, is] = [dataOf(withoutRandom(before)), dataOf(withoutRandom(after))];
  if (isEqual(was, is)) return [];
  const stale = all.filter(keepsItsPods).flatMap(({ after: workload }) => {
    const uses = usesOf(workload as Resource).filter((use) => use.referent.id === after.id);
    const keys = uses.flatMap(keysReadAtStart);
    const isStale = keys.some((key) => key === undefined || !isEqual(was[key], is[key]));
    return isStale ? [`${workload?.kind}/${workload?.name}`] : [];
  });
  return stale.length > 0 ? [{ type: "no-restart", detail: `is read only at start by ${listed(stale, 3)}` }] : [];
}

function dataOf(object: JsonObject): JsonObject {
  return { ...objectAt(object, "binaryData"), ...objectAt(object, "data"), ...objectAt(object, "stringData") };
}

function keepsItsPods({ before, after }: ObjectPair): boolean {
  if (!before || !after || !ROLLING_KINDS.has(after.kind)) return false;
  const [was, is] = [before, after].map(({ object }) => podTemplateOf(object)?.template);
  const annotations = [after.object, is].flatMap((holder) => Object.keys(objectAt(holder, "metadata", "annotations")));
  return isEqual(was, is) && !annotations.some((key) => RELOADER.test(key));
}

/** Undefined stands for every key. The kubelet updates a mounted file in place, unless it is mounted by `subPath`. */
function keysReadAtStart({ user, path, key }: Use): (string | undefined)[] {
  if (path.includes("envFrom")) return [undefined];
  if (path.includes("env")) return key === undefined ? [] : [key];
  const volume = stringAt(user.object, ...path.slice(0, path.indexOf("volumes") + 2), "name");
  const containers = listAt(podTemplateOf(user.object)?.template, "spec", "containers");
  const mounts = containers.flatMap((container) => listAt(container, "volumeMounts"));
  const subPaths = mounts.flatMap((mount) => (stringAt(mount, "name") === volume && stringAt(mount, "subPath")) || []);
  // A volume's `items` give its keys other file names.
  return key === undefined ? subPaths : subPaths.map(() => key);
}
