import { describe, expect, it } from "vitest";
import { planChange } from "../../src/plan/plan-change.ts";
import type { Files } from "../support/files.ts";
import { createPullRequest } from "../support/repository.ts";
import { application } from "../support/review.ts";
import { chart, chartRepository, configMap, faultOf, objectsOf, serve, testRenderer } from "./support.ts";

// Expected values follow Tanka's documentation. `tk` itself is not run.

const inline = (data: string) =>
  `{ apiVersion: 'tanka.dev/v1alpha1', kind: 'Environment', metadata: { name: 'prod' }, spec: { namespace: 'tk' }, data: ${data} }`;
const map = (data: string) => `{ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'a' }, data: ${data} }`;
const helm = (path: string) =>
  `std.native('helmTemplate')('one', '${path}', { calledFrom: std.thisFile, values: { a: 'é' } })`;

async function prepare(main: string, files: Files = {}, others = {}) {
  const all = { "jsonnetfile.json": "{}", "environments/prod/main.jsonnet": main, ...files };
  const side = await testRenderer({ offline: !files["environments/prod/chartfile.yaml"] }).side(all, { others });
  return side.prepare({ path: ".", plugin: { name: "tanka", env: [{ name: "TK_ENV", value: "prod" }] } });
}

describe.concurrent("Tanka", () => {
  it("renders a static environment, with lib/ and its defaults", async () => {
    const preparation = await prepare(`{ deep: { list: [import 'a.libsonnet', null] } }`, {
      "lib/a.libsonnet": map(
        "{ name: (import 'tk').env.metadata.name, is: std.native('regexSubst')('a+', 'baa', 'e') }",
      ),
      "environments/prod/spec.json":
        '{ "spec": { "namespace": "tk", "resourceDefaults": { "labels": { "a": "b" } } } }',
      "environments/dev/main.jsonnet": "{}",
    });
    expect(await objectsOf(preparation)).toMatchObject([
      { metadata: { namespace: "tk", labels: { a: "b" } }, data: { name: "environments/prod", is: "be" } },
    ]);
    expect(preparation.inputs).toContain("lib/a.libsonnet");
    expect(preparation.inputs).not.toContain("");
  });

  it("renders a chart, whose files are then inputs", async () => {
    const patched = `${helm("./charts/web")} + { config_map_web+: { data+: { b: 'patched' } } }`;
    const preparation = await prepare(inline(patched), chart("environments/prod/charts/web", "a: {{ .Values.a }}"));
    expect(await objectsOf(preparation)).toMatchObject([{ kind: "ConfigMap", data: { a: "é", b: "patched" } }]);
    expect(preparation.inputs).toContain("environments/prod/charts/web/templates/settings.yaml");
  });

  it("fetches a locked library that git does not hold", async () => {
    const source = { git: { remote: "https://example.com/team/libs.git", subdir: "util" } };
    const lock = { "jsonnetfile.lock.json": JSON.stringify({ dependencies: [{ source, version: "abc" }] }) };
    const library = { "util/main.libsonnet": "import './b.libsonnet'", "util/b.libsonnet": "'fetched'" };
    const main = inline(map("{ a: import 'util/main.libsonnet', b: import 'example.com/team/libs/util/b.libsonnet' }"));
    const objects = await objectsOf(prepare(main, lock, { "https://example.com/team/libs.git@abc": library }));
    expect(objects).toMatchObject([{ data: { a: "fetched", b: "fetched" } }]);
  });

  it.each([map("{ a: importstr '/etc/hostname' }"), helm("../../../chart"), helm("/etc")])(
    "reads nothing outside the repository: %s",
    async (data) => {
      expect((await faultOf(prepare(inline(data)))).message).toContain("outside the repository");
    },
  );

  it("finds no file outside through its own library folder, however deep the project is", async () => {
    const name = `${"../".repeat(30)}etc/hostname`;
    const root = "a/".repeat(30);
    const files = {
      [`${root}jsonnetfile.json`]: "{}",
      [`${root}e/main.jsonnet`]: inline(map(`{ a: importstr '${name}' }`)),
    };
    const side = await testRenderer().side(files);
    const fault = await faultOf(side.prepare({ path: `${root}e`, plugin: { name: "tanka" } }));
    expect(fault.message).toContain("couldn't open import");
  });

  it("is discovered as a root", async () => {
    const base = {
      "jsonnetfile.json": "{}",
      "lib/web.libsonnet": JSON.stringify(application("web")),
      "environments/hub/main.jsonnet": inline("{ web: import 'web.libsonnet' }"),
      "apps/web/a.yaml": configMap("a"),
    };
    const repo = createPullRequest(base, { "apps/web/a.yaml": configMap("a", "{ a: b }") });
    const plan = await planChange({ repo, targetBranch: "main", offline: true, env: process.env });
    expect([plan.verdict, plan.applications]).toMatchObject(["passed", [{ name: "web", status: "changed" }]]);
  });
});

it("fetches the chart that a Tanka chartfile names", async () => {
  const { url } = await serve(chartRepository("web", ["1.0.0", "2.0.0"]));
  const chartfile = `repositories: [{ name: own, url: "${url}" }]\nrequires: [{ chart: own/web, version: 1.0.0 }]`;
  const objects = await objectsOf(
    prepare(inline(helm("charts/web")), { "environments/prod/chartfile.yaml": chartfile }),
  );
  expect(objects).toMatchObject([{ data: { version: "1.0.0" } }]);
});
