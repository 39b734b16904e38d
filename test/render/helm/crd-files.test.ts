// Expected values come from Helm itself, run on the chart's real files.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { expect, test } from "vitest";
import { renderApplications } from "../../../src/commands/render.ts";
import { parseManifests } from "../../../src/kubernetes/yaml/index.ts";
import { type Files, temporaryFolder, writeFiles } from "../../support/files.ts";
import { helmThat } from "../../support/helm.ts";
import { OFFLINE_RUN } from "../../support/options.ts";
import { createRepository } from "../../support/repository.ts";
import { application, chart, configMap, rootConfig, stream } from "../../support/review.ts";

function crd(name: string, end = "") {
  const fields = Array.from({ length: 900 }, (_, at) => `    field${at}: a description that takes up some room\n`);
  return `apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata:\n  name: ${name}\nspec:\n  fields:\n${fields.join("")}${end}`;
}

const reading = (action: string) => ({
  "web/templates/map.yaml": `apiVersion: v1\nkind: ConfigMap\nmetadata: { name: read }\ndata: { read: "{{ ${action} }}" }\n`,
});
const SUBCHART = {
  "web/Chart.yaml": `{ apiVersion: v2, name: shop, version: 1.0.0, dependencies: [{ name: sub, version: 1.0.0, condition: wanted }] }`,
  "web/charts/sub/Chart.yaml": "{ apiVersion: v2, name: sub, version: 1.0.0 }",
  "web/charts/sub/crds/b.yaml": crd("b"),
};

/** Also gives the size of the CRD file that Helm got in its last run. */
async function render(files: Files, helm = {}) {
  const watched = helmThat(`wc -c <"$OLDPWD/crds/a.yaml" >size; cd "$OLDPWD"; exec helm "$@"`);
  const repo = createRepository({
    ".wetdiff.yaml": rootConfig(),
    "argocd/web.yaml": stream(application("web", { path: "web", source: { helm } })),
    ...files,
  });
  const { applications } = await renderApplications({ repo, ...OFFLINE_RUN, binaries: { helm: watched.file } });
  return { ...applications[0], given: Number(fs.readFileSync(`${watched.folder}/size`, "utf8")) };
}

const BASE = { ...chart("web", { "map.yaml": stream(configMap("web", {})) }), "web/crds/a.yaml": crd("a") };

test.each<[string, Files, boolean]>([
  ["one", {}, true],
  ["several documents", { "web/crds/a.yaml": `---\n# Source: other/x.yaml\n${crd("a")}---\n${crd("b")}---\n` }, true],
  ["CRLF", { "web/crds/a.yaml": crd("a").replaceAll("\n", "\r\n") }, true],
  ["no last newline", { "web/crds/a.yaml": crd("a", "  text: |\n    last") }, true],
  ["no template", { "web/templates/map.yaml": "", "web/crds/a.yaml": crd("a", "  text: |\n    last\n\n") }, true],
  ["a subchart that is on", { ...SUBCHART, "web/values.yaml": "wanted: true" }, true],
  ["a subchart that is off", { ...SUBCHART, "web/values.yaml": "wanted: false" }, true],
  ["a read that is not reached", reading("if .Values.on }}{{ .Files.Get `crds/a.yaml` | len }}{{ end"), true],
  ["a folder called templates", { "web/crds/templates/b.yaml": crd("b") }, true],
  ["a byte order mark", { "web/crds/a.yaml": `\uFEFF${crd("a")}` }, false],
  ["a block that keeps its blank lines", { "web/crds/a.yaml": crd("a", "  text: |+\n    last\n\n") }, false],
  ["a template that reads it", reading(".Files.Get `crds/a.yaml` | len"), false],
  ["a template that reads it by a glob", reading("range .Files.Glob `**.yaml` }}{{ len . }}{{ end"), false],
  ["a template that reads it by a key", reading("(index . `Files`).Get `crds/a.yaml` | len"), false],
  ["a template that prints its whole context", reading("gt (len (toJson .)) 40000"), false],
  [
    "a value that prints its whole context, beside a template that builds text for tpl",
    {
      ...reading(
        "$_ := set .Values `x` (printf `{{ %s }}` `1`) }}{{ tpl .Values.x . }}{{ gt (len (tpl .Values.text .)) 40000",
      ),
      "web/values.yaml": "text: '{{ toJson . }}'",
    },
    false,
  ],
  [
    "a value that reads it",
    { ...reading("tpl .Values.text ."), "web/values.yaml": "text: '{{ .Files.Get `crds/a.yaml` | len }}'" },
    false,
  ],
])("large CRD files render as in Helm, with %s", async (_, more, isSpared) => {
  const files = { ...BASE, ...more };
  const cwd = writeFiles(temporaryFolder(), files);
  const own = parseManifests(execFileSync("helm", ["template", "web", "--include-crds"], { cwd, encoding: "utf8" }));
  const { objects, given } = await render(files);
  const compared = (all) => Object.fromEntries(all.map(({ metadata, spec, data }) => [metadata.name, spec ?? data]));
  expect(compared(objects)).toEqual(compared(own.map(({ object }) => object)));
  expect(given < 100).toBe(isSpared);
});

test("skipCrds leaves them out", async () => {
  const { objects } = await render(BASE, { skipCrds: true });
  expect(objects.map(({ kind }) => kind)).toEqual(["ConfigMap"]);
});

test("a large CRD file that does not parse fails the render", async () => {
  const { status, reason } = await render({ ...BASE, "web/crds/a.yaml": crd("a", "  broken: [\n") });
  expect([status, reason]).toEqual(["failed", expect.stringContaining("crds/a.yaml")]);
});

test("a template's error is in its own words, though it names the chart's files", async () => {
  const { reason } = await render({ ...BASE, ...reading(".Files.Get `crds/a.yaml` | fromYaml | len | fail") });
  expect(reason).toContain("templates/map.yaml:4");
  expect(reason).not.toContain("wetdiff");
});
