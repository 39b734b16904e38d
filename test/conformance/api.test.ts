import { beforeAll, expect, test } from "vitest";
import type { Plan } from "../../src/model/plan.ts";
import type { FileContent } from "../support/files.ts";
import { application, review, stream } from "../support/review.ts";
import { readFixture } from "./fixture.ts";

/**
 * `manifest` is applied over `before`, beside the CRD in `with`.
 * `field` is model-labelled. It is given where the server names no field, or not the one that the author must edit.
 */
interface Case {
  name: string;
  manifest: FileContent;
  before?: string;
  with?: string;
  expected: { accepted: boolean; message?: string; field?: string };
}

const { cases } = readFixture("api.yaml") as {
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
  if (expected.accepted) return expect(errors).toEqual([]);
  const said = errors.map(({ message }) => message).join("\n");
  expect(dotted(said), expected.message).toContain(dotted(expected.field ?? fieldIn(expected.message)));
});

/** The first field that the server's refusal names. For a kind that it does not serve, the API version. */
function fieldIn(message = "") {
  const patterns = [
    /is invalid: (?:\* )?([\w.[\]/-]+): /,
    /Go struct field \w+\.(\S+) of type/,
    /^failed to create typed patch object \(.*?\): \.(\S+): /,
    /^no matches for kind "\w+" in version "(.+)"/,
  ];
  const field = patterns.flatMap((pattern) => pattern.exec(message)?.[1] ?? [])[0];
  if (!field) throw new Error(`Give this case a field, as none can be read from: ${message}`);
  return field;
}

/** The server often leaves out list indexes, and does not quote keys: `a[0].b["c"]` becomes `a.b.c`. */
function dotted(text: string) {
  return text.replace(/\[(\d+|name="[^"]*")\]/g, "").replace(/\["?([^\]"]+)"?\]/g, ".$1");
}
