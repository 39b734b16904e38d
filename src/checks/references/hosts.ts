import { containersOf } from "../../kubernetes/pod-spec.ts";
import type { Resource } from "../../model/fleet.ts";
import { describe } from "../../queries/describe.ts";
import { fieldsAt, scalarsIn } from "../../support/fields.ts";
import { type FieldPath, stringAt } from "../../support/json.ts";
import { likelyMeant } from "../../support/misspelling.ts";
import { resolve } from "../../sync/cluster/references/resolve.ts";
import { type Referent, referentOf } from "../../sync/cluster/references/uses.ts";
import { kindKey } from "../../sync/submissions.ts";
import { type TouchedApp, warnOf } from "../hazards.ts";
import type { Observation } from "../rule.ts";
import { sentences } from "../sentences.ts";

/** A Service as the cluster's DNS knows it: `name` or `name.namespace` in a URL, or `name.namespace.svc` anywhere. */
const SERVICE_HOST =
  /:\/\/(?:[^\s/@]{0,200}@)?([a-z][a-z\d-]{0,62})(?:\.([a-z\d-]{1,63}))?(?![\w.@-])|(?<![\w.-])([a-z][a-z\d-]{0,62})\.([a-z\d-]{1,63})\.svc\b/g;

/** New addresses that name no Service, and are a near miss of one of the Application's own. */
export async function misspeltServiceHosts({ head, before, after, touched }: TouchedApp): Promise<Observation[]> {
  const services = after.filter((resource) => kindKey(resource) === "/Service");
  if (services.length === 0) return [];
  const observations = touched.flatMap(({ resource }) =>
    servicesNamedIn(resource).map(async ({ path, referent }) => {
      const names = services.filter(({ namespace }) => namespace === referent.namespace).map(({ name }) => name);
      const meant = !names.includes(referent.name) && likelyMeant(referent.name, names);
      if (!meant || before.flatMap(servicesNamedIn).some((old) => old.referent.id === referent.id)) return [];
      if (await resolve({ referent, key: undefined }, head)) return [];
      const message = sentences(
        `${describe(resource)} names the host of ${describe(referent)}, which nothing in git renders`,
        `Did you mean ${meant}?`,
      );
      return [warnOf("broken-reference", head, resource, { key: referent.id, path, message })];
    }),
  );
  return (await Promise.all(observations)).flat();
}

/** In a ConfigMap's data, and in containers' commands and variables. */
function servicesNamedIn(resource: Resource): { path: FieldPath; referent: Referent }[] {
  const { object } = resource;
  const texts =
    kindKey(resource) === "/ConfigMap"
      ? scalarsIn(object.data, ["data"])
      : containersOf(object).flatMap(({ path }) =>
          ["env.*.value", "command.*", "args.*"].flatMap((at) => fieldsAt(object, at, path)),
        );
  return texts.flatMap(({ path, value }) =>
    Array.from((stringAt(value) ?? "").matchAll(SERVICE_HOST), (match) => {
      const [name = "", namespace = resource.namespace] = match.slice(1).filter(Boolean);
      return { path, referent: referentOf("", "Service", namespace, name) };
    }),
  );
}
