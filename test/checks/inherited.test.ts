import { describe, expect, test } from "vitest";
import type { Files } from "../support/files.ts";
import { application, chart, configMap, planOf, set, yaml } from "./fleet.ts";

const badMap = (name: string) => ({ [`apps/${name}/map.yaml`]: yaml(configMap("Not_A_Name")) });
const children = yaml(
  application("web"),
  application("gone"),
  set("shops", ["shop"]),
  set("carts", ["cart"], { goTemplate: true }),
);
const faults = { ...badMap("web"), ...badMap("shop") };
const UNPARSABLE = "kind: [\n";

async function errorsOf(base: Files, head: Files) {
  const { findings } = await planOf(base, head);
  return findings
    .filter(({ severity }) => severity === "error")
    .map((finding) => `${finding.blocking ? "blocks" : "old"} ${finding.rule} ${finding.application}`)
    .sort();
}

const ALL_OLD = [
  "old applicationset-failed carts",
  "old invalid-object shop",
  "old invalid-object web",
  "old render-failed gone",
];

describe("repairing a parent", () => {
  const brokenRoot = {
    ...faults,
    "argocd/all.yaml": children,
    "argocd/map.yaml": UNPARSABLE,
    "argocd/kustomization.yaml": "resources: [all.yaml, map.yaml]\n",
  };
  const rootRepair = { "argocd/map.yaml": yaml(configMap("map")) };

  test("is not blocked by the faults that a root's children had", async () => {
    expect(await errorsOf(brokenRoot, rootRepair)).toEqual(ALL_OLD);
  });

  test("is not blocked by the faults that a chart's children had, though they stand in the repaired file", async () => {
    const parent = (action: string) =>
      chart("parent", `# ${action}\n${children.replaceAll("{{name}}", "{{`{{name}}`}}")}`);
    const base = { ...faults, "argocd/parent.yaml": yaml(application("parent")), ...parent("{{ .Release.Name") };
    expect(await errorsOf(base, parent("{{ .Release.Name }}"))).toEqual(ALL_OLD);
  });

  test("is not blocked by the faults that a set's Applications had", async () => {
    const shops = (policy: string) => ({
      "argocd/set.yaml": yaml(set("shops", ["shop"], { goTemplate: true, goTemplateOptions: [policy] })).replaceAll(
        "{{name}}",
        "{{.name}}{{if .suffix}}-x{{end}}",
      ),
    });
    expect(await errorsOf({ ...faults, ...shops("missingkey=error") }, shops("missingkey=zero"))).toEqual([
      "old invalid-object shop",
    ]);
  });

  test("is blocked by a fault that it writes into a child's files", async () => {
    const head = { ...rootRepair, "apps/web/map.yaml": yaml(configMap("Nor_This")) };
    expect(await errorsOf(brokenRoot, head)).toContain("blocks invalid-object web");
  });

  test("is blocked by a fault that it writes into a child's definition", async () => {
    const head = { ...rootRepair, "argocd/all.yaml": children.replace("apps/web", "apps/wbe") };
    expect(await errorsOf(brokenRoot, head)).toContain("blocks render-failed web");
  });

  test("is blocked by a broken child that it adds", async () => {
    const head = { ...rootRepair, "argocd/all.yaml": `${children}---\n${yaml(application("till"))}` };
    expect(await errorsOf(brokenRoot, head)).toContain("blocks render-failed till");
  });
});
