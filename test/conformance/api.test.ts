import fs from "node:fs";
import { beforeAll, expect, test } from "vitest";
import type { Plan } from "../../src/model/plan.ts";
import type { FileContent } from "../support/files.ts";
import { application, review, stream } from "../support/review.ts";

/** `manifest` is applied over `before`, beside the CRD in `with`. */
interface Case {
  name: string;
  manifest: FileContent;
  before?: string;
  with?: string;
  expected: { accepted: boolean; message?: string };
}

const { cases } = JSON.parse(fs.readFileSync(new URL("fixtures/api.json", import.meta.url), "utf8")) as {
  cases: Case[];
};
let plan: Plan;

// One pull request holds them all, each as an Application with a cluster to itself.
beforeAll(async () => {
  const base = cases.flatMap(({ name, before, with: crd }) => [
    [`argocd/${name}.yaml`, stream(application(name, { spec: { destination: { name, namespace: "demo" } } }))],
    [`apps/${name}/crd.yaml`, crd ?? ""],
    [`apps/${name}/object.yaml`, before ?? ""],
  ]);
  const head = cases.map(({ name, manifest }) => [`apps/${name}/object.yaml`, manifest]);
  const clusters = cases.map(({ name }) => ({ name, server: `https://${name}.example.com` }));
  ({ plan } = await review(Object.fromEntries(base), Object.fromEntries(head), { kubeVersion: "1.34", clusters }));
});

test.each(cases.map((item) => [item.name, item] as const))("%s", (name, { expected }) => {
  const errors = plan.findings.filter((finding) => finding.application === name && finding.severity === "error");
  if (expected.accepted) expect(errors).toEqual([]);
  else expect(errors, expected.message).not.toEqual([]);
});
