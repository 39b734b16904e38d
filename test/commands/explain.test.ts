import { describe, expect, it } from "vitest";
import { explainField } from "../../src/commands/explain-field.ts";
import { wetdiff } from "../support/cli.ts";
import { OFFLINE_RUN } from "../support/options.ts";
import { createRepository, REPO_URL } from "../support/repository.ts";
import { application, secret, stream } from "../support/review.ts";

const DEPLOYMENT = (replicas: string, image: string) => `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels:
    app.kubernetes.io/part-of: retail
spec:
  replicas: ${replicas}
  template:
    spec:
      containers:
        - name: web
          image: ${image}
`;

const repo = createRepository({
  "boot/Chart.yaml": "apiVersion: v2\nname: boot\nversion: 1.0.0\n",
  "boot/tags/api": "tag: v7\n",
  "boot/tags/shop": "tag: v7\n",
  "boot/templates/shop.yaml": `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: { name: shop, namespace: argocd }
spec:
  project: default
  destination: { server: https://kubernetes.default.svc, namespace: shop }
  source:
    repoURL: ${REPO_URL}
    path: shop
    helm:
      valueFiles: [values-prod.yaml]
      values: {{ .Files.Get (printf "tags/%s" "shop") | quote }}
`,
  "shop/Chart.yaml": "apiVersion: v2\nname: shop\nversion: 1.0.0\n",
  "shop/values.yaml": "tag: v1\nreplicas: 1\npassword: C0rrect-horse-88\n",
  "shop/values-prod.yaml": "minReplicas: 5\nreplicas: 5\n",
  "shop/values-dev.yaml": "replicas: 5\n",
  "shop/templates/web.yaml": DEPLOYMENT("{{ .Values.replicas }}", "example.com/web:{{ .Values.tag }}"),
  "shop/templates/secret.yaml":
    "apiVersion: v1\nkind: Secret\nmetadata: { name: db }\nstringData:\n  password: {{ .Values.password }}\n",
  "cart.yaml": stream(application("cart", { path: "cart/prod" })),
  "cart/base/kustomization.yaml": "resources: [web.yaml]\n",
  "cart/base/web.yaml": DEPLOYMENT("1", "example.com/cart:v1"),
  "cart/prod/kustomization.yaml": "resources: [../base]\nreplicas:\n  - name: web\n    count: 4\n",
});

async function sources(name: string, field: string) {
  const question = { application: name, object: "Deployment/web", field };
  const result = await explainField({ repo, ...OFFLINE_RUN, ...question });
  return result.sources.map(({ file, line, role }) => `${file}:${line} ${role}`);
}

describe("explain APP KIND/NAME FIELD", () => {
  it.each([
    ["shop", "spec.replicas", ["shop/values-prod.yaml:2 sets", "shop/values.yaml:2 overridden"]],
    ["shop", "spec.template.spec.containers[web].image", ["boot/tags/shop:1 sets", "shop/values.yaml:1 overridden"]],
    ["shop", "metadata.labels.app.kubernetes.io/part-of", ["shop/templates/web.yaml:6 sets"]],
    ["cart", "spec.replicas", ["cart/prod/kustomization.yaml:4 sets", "cart/base/web.yaml:8 overridden"]],
    ["cart", "spec.template.spec.containers[0].image", ["cart/base/web.yaml:13 sets"]],
  ])("names each layer of %s's %s, the winner first", async (name, field, expected) => {
    expect(await sources(name, field)).toEqual(expected);
  });

  it("prints the value with its lines, and hides a Secret's", async () => {
    const text = await wetdiff(["explain", "shop", "deployment/web", "spec.replicas", "--offline"], { cwd: repo });
    expect(text.stdout).toMatch(/^Deployment\/web spec.replicas: 5\n {2}shop\/values-prod.yaml:2 {2}sets it\n/);
    const args = ["explain", "shop", "Secret/db", "stringData.password", "--offline", "--format", "json"];
    const { json } = await wetdiff(args, { cwd: repo });
    expect([json.value, json.sources[0]]).toEqual(["(hidden)", { file: "shop/values.yaml", line: 3, role: "sets" }]);
  });

  it.each(["env[0].value", "args[1]"])("hides a copy of another Application's secret in %s", async (field) => {
    const copies =
      "example.com/web:v1\n          args: [--password, hunter2hunter2]\n          env: [{ name: PASSWORD, value: hunter2hunter2 }]";
    const files = {
      "argocd.yaml": stream(application("web"), application("db")),
      "apps/web/web.yaml": DEPLOYMENT("1", copies),
      "apps/db/db.yaml": stream(secret("db", { stringData: { password: "hunter2hunter2" } })),
    };
    const question = {
      application: "web",
      object: "Deployment/web",
      field: `spec.template.spec.containers[0].${field}`,
    };
    expect((await explainField({ repo: createRepository(files), ...OFFLINE_RUN, ...question })).value).toBe("(hidden)");
  });

  it.each([
    ["shpo", "spec.replicas", "No Application is named shpo"],
    ["shop", "spec.replica", "Deployment/web has no field spec.replica"],
  ])("refuses %s and %s", async (name, field, message) => {
    await expect(sources(name, field)).rejects.toThrow(message);
  });
});

describe("explain --file", () => {
  it.each([
    ["shop/values-prod.yaml", ["shop as a values file of the chart shop"]],
    ["cart/base/web.yaml", ["cart through the kustomization cart/prod"]],
    ["cart.yaml", ["cart as its own manifest"]],
    ["shop/values-dev.yaml", []],
  ])("tells who reads %s", async (file, expected) => {
    const { json } = await wetdiff(["explain", "--file", file, "--offline", "--format", "json"], { cwd: repo });
    expect(json.applications.map(({ name, through }) => `${name} ${through}`)).toEqual(expected);
  });
});
