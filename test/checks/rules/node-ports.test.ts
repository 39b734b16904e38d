import { expect, test } from "vitest";
import type { JsonObject } from "../../../src/support/json.ts";
import { application, configMap, object, planOf, yaml } from "../fleet.ts";

const exposed = (name: string, nodePort: number) =>
  object("v1", "Service", name, { spec: { type: "NodePort", ports: [{ port: 80, nodePort }] } });

const app = (name: string, objects: JsonObject[] = [], spec: JsonObject = {}) => ({
  [`argocd/${name}.yaml`]: yaml(application(name, spec)),
  [`apps/${name}/all.yaml`]: yaml(configMap(`${name}-settings`), ...objects),
});

const elsewhere = { destination: { server: "https://other.example.com", namespace: "shop" } };

test.each([
  ["no other is", app("edge", [exposed("edge", 30443)]), 8080, "error"],
  ["another Application's is", app("edge", [exposed("edge", 443)]), 8080, "warning"],
  ["its own was", app("web", [exposed("web", 8081)]), 8080, "warning"],
  ["one on another cluster is", app("edge", [exposed("edge", 443)], elsewhere), 8080, "error"],
  ["it is no port at all", app("edge", [exposed("edge", 443)]), 80800, "error"],
])("a node port outside the default range, where %s", async (_, others, port, severity) => {
  const { findings } = await planOf({ ...app("web"), ...others }, app("web", [exposed("web", port)]));
  expect(findings.filter(({ rule }) => rule === "invalid-object")).toMatchObject([{ application: "web", severity }]);
});

test("two new node ports do not vouch for each other", async () => {
  const head = { ...app("web", [exposed("web", 8080)]), ...app("edge", [exposed("edge", 443)]) };
  const { findings } = await planOf({ ...app("web"), ...app("edge") }, head);
  expect(findings.filter(({ rule, blocking }) => rule === "invalid-object" && blocking)).toHaveLength(2);
});
