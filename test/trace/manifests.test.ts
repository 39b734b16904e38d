import { describe, expect, test } from "vitest";
import { application, claim, deployment, placesOf } from "./fleet.ts";

const app = { "argocd/shop.yaml": application("shop", "path: shop") };

describe.concurrent("plain manifests", () => {
  const base = { ...app, "shop/all.yaml": `${deployment({ name: "api" })}---\n${claim}---\n${deployment()}` };

  test("a field is found in its own document, among other edits, with CRLF and a BOM", async () => {
    const text = `${deployment({ name: "api", team: "sales" })}---\n${claim}---\n${deployment({ team: "Two Words" })}`;
    const edits = { "shop/all.yaml": `\ufeff${text.replaceAll("\n", "\r\n")}` };
    expect(await placesOf("invalid-object", base, edits)).toEqual(["shop/all.yaml: team: Two Words"]);
  });

  test("a deleted field is at the nearest line that is left", async () => {
    const edits = { "shop/all.yaml": [["  accessModes: [ReadWriteOnce]\n", ""]] };
    expect(await placesOf("invalid-object", base, edits)).toEqual(["shop/all.yaml: resources:"]);
  });

  test("a deleted file is at the Application that read it", async () => {
    const files = { ...app, "shop/web.yaml": deployment(), "shop/data.yaml": claim };
    const edits = { "shop/data.yaml": null, "shop/web.yaml": [["retail", "sales"]] };
    expect(await placesOf("destructive-prune", files, edits)).toEqual(["argocd/shop.yaml: path: shop"]);
  });

  test("a misspelt path is at that path", async () => {
    const edits = {
      "argocd/shop.yaml": [
        ["path: shop", "path: shpo"],
        ["prune: true", "prune: false"],
      ],
    };
    expect(await placesOf("render-failed", base, edits)).toEqual(["argocd/shop.yaml: path: shpo"]);
  });

  test("an Application deleted with its file is still placed in a file of the head", async () => {
    const files = { ...base, "argocd/old.yaml": application("old", "path: shop") };
    const [place] = await placesOf("application-deleted", files, { "argocd/old.yaml": null });
    expect(place).toMatch(/^argocd\/shop.yaml: /);
  });
});

describe.concurrent("kustomize", () => {
  const patch = "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\n  labels:\n    zone: north\n";
  const base = {
    ...app,
    "base/kustomization.yaml": "resources:\n  - web.yaml\n  - data.yaml\n  - job.yaml\n",
    "base/web.yaml": deployment(),
    "base/data.yaml": claim,
    "base/job.yaml":
      "apiVersion: batch/v1\nkind: Job\nmetadata:\n  name: migrate\nspec:\n  template:\n    spec:\n" +
      "      restartPolicy: Never\n      containers:\n        - name: main\n          image: example.com/migrate:1\n",
    "shop/zone.yaml": patch,
    "shop/kustomization.yaml": `namePrefix: eu-
resources:
  - ../base
images:
  - name: example.com/web
    newTag: v1
  - name: example.com/migrate
    newTag: "v1"
patches:
  - path: zone.yaml
  - target: { kind: Deployment }
    patch: |
      - op: add
        path: /metadata/labels/example.com~1unit
        value: one
`,
  };

  test("a base's field is found under its new name", async () => {
    const edits = { "base/web.yaml": [["retail", "Two Words"]], "shop/zone.yaml": [["north", "south"]] };
    expect(await placesOf("invalid-object", base, edits)).toEqual(["base/web.yaml: team: Two Words"]);
  });

  test("a strategic patch's field is found, with no change too", async () => {
    const files = { ...base, "shop/zone.yaml": patch.replace("north", "Far North") };
    expect(await placesOf("invalid-object", files)).toEqual(["shop/zone.yaml: zone: Far North"]);
  });

  test("an inline JSON patch's value is found", async () => {
    const edits = {
      "shop/kustomization.yaml": [
        ["newTag: v1", "newTag: v2"],
        ["value: one", "value: one two"],
      ],
    };
    expect(await placesOf("invalid-object", base, edits)).toEqual(["shop/kustomization.yaml: value: one two"]);
  });

  test("of two images with one tag, the object's own is found", async () => {
    const edits = {
      "shop/kustomization.yaml": [
        ["newTag: v1", "newTag: v2"],
        ['"v1"', '"v2"'],
      ],
    };
    expect(await placesOf("immutable-field", base, edits)).toEqual(['shop/kustomization.yaml: newTag: "v2"']);
  });

  test("a component's common label is found", async () => {
    const edits = {
      "shop/kustomization.yaml": [["images:", "components:\n  - ../cost\nimages:"]],
      "cost/kustomization.yaml":
        "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\ncommonLabels:\n  cost: shared\n",
    };
    expect(await placesOf("immutable-field", base, edits)).toEqual(["cost/kustomization.yaml: cost: shared"]);
  });

  test("a faulty file that was there before is at the line that now brings it in", async () => {
    const files = { ...base, "base/extra.yaml": deployment({ name: "extra", team: "Two Words" }) };
    const edits = { "base/kustomization.yaml": [["  - job.yaml\n", "  - job.yaml\n  - extra.yaml\n"]] };
    expect(await placesOf("invalid-object", files, edits)).toEqual(["base/kustomization.yaml: - extra.yaml"]);
  });

  test("an object that is no longer listed is where it was listed", async () => {
    const edits = { "base/kustomization.yaml": [["  - data.yaml\n", ""]], "base/data.yaml": null };
    expect(await placesOf("destructive-prune", base, edits)).toEqual(["base/kustomization.yaml: - job.yaml"]);
  });

  test("objects that a new prefix replaces are at that prefix", async () => {
    const edits = { "shop/kustomization.yaml": [["eu-", "us-"]], "base/web.yaml": [["retail", "sales"]] };
    expect(await placesOf("destructive-prune", base, edits)).toEqual(["shop/kustomization.yaml: namePrefix: us-"]);
  });

  test("a deleted file that is still listed is at its entry", async () => {
    const edits = { "base/job.yaml": null, "shop/zone.yaml": [["north", "south"]] };
    expect(await placesOf("render-failed", base, edits)).toEqual(["base/kustomization.yaml: - job.yaml"]);
  });
});

describe.concurrent("Jsonnet", () => {
  const base = {
    "argocd/shop.yaml": application(
      "shop",
      "path: shop\ndirectory:\n  jsonnet:\n    tlas:\n      - name: stage\n        value: prod\n      - name: size\n        value: small",
    ),
    "shop/teams.libsonnet": "{\n  dev: {\n    team: 'lab',\n  },\n  prod: {\n    team: 'retail',\n  },\n}\n",
    "shop/main.jsonnet": `local teams = import 'teams.libsonnet';
function(stage, size) {
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name: 'shop', labels: { team: teams[stage].team, plan: size } },
}
`,
  };

  test("a library's value is found in the branch that the Application takes", async () => {
    const edits = {
      "shop/teams.libsonnet": [
        ["'lab'", '"Two Words"'],
        ["retail", "Two Words"],
      ],
    };
    expect(await placesOf("invalid-object", base, edits)).toEqual(["shop/teams.libsonnet: team: 'Two Words',"]);
  });

  test("a top-level argument is found", async () => {
    const edits = { "argocd/shop.yaml": [["small", "very large"]], "shop/teams.libsonnet": [["retail", "sales"]] };
    expect(await placesOf("invalid-object", base, edits)).toEqual(["argocd/shop.yaml: value: very large"]);
  });
});
