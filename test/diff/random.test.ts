import { randomBytes, randomUUID } from "node:crypto";
import { describe, expect, test } from "vitest";
import { shorten } from "../../src/render/faults.ts";
import { withRandomMarked } from "../../src/render/random-marks.ts";
import { application, chart, review, stream } from "../support/review.ts";

const manifest = (kind: string, data: string) =>
  `apiVersion: v1\nkind: ${kind}\nmetadata: { name: web }\ndata:\n${data}`;

function reviewValues(template: string, before: object, after: object) {
  const base = { "argocd/web.yaml": stream(application("web")), ...chart("apps/web", { "a.yaml": template }, before) };
  return review(base, { "apps/web/values.yaml": JSON.stringify(after) });
}

describe("a random value", () => {
  const file = manifest(
    "ConfigMap",
    `  app.ini: |
    id = {{ uuidv4 }}
    minute = {{ randInt 0 2 }}
    url = db://app:{{ randAlphaNum 20 }}@{{ .Values.host }}/{{ randAlpha 9 }}`,
  );

  test("hides only its own part of a string", async () => {
    const { app, plan, run } = await reviewValues(file, { host: "old" }, { host: "new" });
    expect(app("web").resources[0].diff).toContain(
      [
        "     id = (random)",
        "     minute = (random)",
        "-    url = db://app:(random)@old/(random)",
        "+    url = db://app:(random)@new/(random)",
      ].join("\n"),
    );
    expect(plan.findings.map(({ rule }) => rule)).toEqual(["nondeterministic"]);
    expect(await run()).toEqual(plan);
  });

  test("alone is no change", async () => {
    const { app } = await reviewValues(file, { host: "old" }, { host: "old", unused: 1 });
    expect(app("web")).toMatchObject({ status: "unchanged", resources: [] });
  });

  test("hides no edit inside a Secret's base64", async () => {
    const secret = manifest(
      "Secret",
      `  file: {{ printf "key=%s\\nhost=%s" (randAlphaNum 16) .Values.host | b64enc }}`,
    );
    const { app } = await reviewValues(secret, { host: "old" }, { host: "new" });
    expect(app("web").resources[0].diff).toContain("+  file: (hidden, changed)");
  });

  test("is marked alike in every draw", () => {
    const draw = () => {
      const key = randomBytes(300 + (randomBytes(1)[0] % 3)).toString("base64");
      const pem = `-----BEGIN KEY-----\n${key.replace(/.{64}/g, "$&\n")}\n-----END KEY-----\n`;
      return { pem: btoa(pem), line: `{"id":"${randomUUID()}","mode":"on","key":"${key}"}`, file: `a: 1\n${pem}b: 2` };
    };
    for (let count = 0; count < 200; count++) {
      expect(withRandomMarked(draw(), draw())).toEqual({
        pem: "(random)",
        line: '{"id":"(random)","mode":"on","key":"(random)"}',
        file: "a: 1\n(random)\nb: 2",
      });
    }
  });
});

test("`keys` and `values` give one plan, which shows a new entry and warns of the order", async () => {
  const template = manifest(
    "ConfigMap",
    `  names: {{ keys .Values.teams | join "," }}
  piped: {{ join "," (.Values.teams | keys) }}
  sizes: "{{ range $index, $team := values .Values.teams -}} {{ $team.size }} {{- end }}"
  none: "{{ len (values dict) }}"
  sorted: {{ $names := keys .Values.teams }}{{ sortAlpha $names | join "," }}`,
  );
  const teams = { c: { size: 3 }, a: { size: 1 } };
  const { app, plan, run } = await reviewValues(template, { teams }, { teams: { ...teams, b: { size: 2 } } });
  expect(app("web").resources[0].diff.match(/^\+.*/gm)).toEqual([
    "+  names: a,b,c",
    "+  piped: a,b,c",
    '+  sizes: "123"',
    "+  sorted: a,b,c",
  ]);
  expect(plan.findings[0].message).toMatch(/data\.names, data\.piped and data\.sizes comes out differently/);
  for (let count = 0; count < 3; count++) expect(await run()).toEqual(plan);
});

test("so they do in a chart that kustomize inflates", async () => {
  const template = manifest("ConfigMap", `  names: {{ keys .Values.teams | join "," }}`);
  const base = {
    "argocd/web.yaml": stream(application("web")),
    "apps/web/kustomization.yaml": "helmCharts: [{ name: shop }]",
    ...chart("apps/web/charts/shop", { "a.yaml": template }, { teams: { e: 1, d: 1, c: 1, a: 1 } }),
  };
  const head = { "apps/web/charts/shop/values.yaml": "teams: { e: 1, d: 1, c: 1, b: 1, a: 1 }" };
  const { app } = await review(base, head, { settings: { "kustomize.buildOptions": "--enable-helm" } });
  expect(app("web").resources[0].diff).toContain("-  names: a,c,d,e\n+  names: a,b,c,d,e");
});

test("a message holds no address in memory", async () => {
  const template = `{{ if .Values.broken }}{{ fail (printf "no good: %p" .Values) }}{{ end }}`;
  const { app, plan, run } = await reviewValues(template, {}, { broken: true });
  expect(app("web").reason).toMatch(/no good: 0x…$/);
  expect(await run()).toEqual(plan);
});

test("a message holds no time, and no temporary folder's number", () => {
  const complaint = "2026/03/04 10:11:12 cannot read kustomize-helm-2213456/helm\nW0304 10:11:12.000123   77 gone";
  expect(shorten(complaint)).toBe("cannot read kustomize-helm-…/helm gone");
});
