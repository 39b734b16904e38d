import { expect, test } from "vitest";
import type { JsonObject } from "../../../src/model/json.ts";
import { application, configMap, object, planOf, yaml } from "../fleet.ts";

const exposed = (name: string, nodePort: number) =>
  object("v1", "Service", name, { spec: { type: "NodePort", ports: [{ port: 80, nodePort }] } });

const app = (name: string, objects: JsonObject[] = []) => ({
  [`argocd/${name}.yaml`]: yaml(application(name)),
  [`apps/${name}/all.yaml`]: yaml(configMap(`${name}-settings`), ...objects),
});

test.each([
  [8080, ["warning"]],
  [30080, []],
  [80800, ["error"]],
])("the node port %d gives %j", async (port, severities) => {
  const { findings } = await planOf(app("web"), app("web", [exposed("web", port)]));
  expect(findings.filter(({ rule }) => rule === "invalid-object").map(({ severity }) => severity)).toEqual(severities);
});
