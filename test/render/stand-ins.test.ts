import fs from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { pluginDeclarations } from "../../src/commands/plugin-declarations.ts";
import { parseConfig } from "../../src/config/parse.ts";
import { type Files, temporaryFolder } from "../support/files.ts";
import { application, review, stream } from "../support/review.ts";
import { chart, configMap, faultOf, namesOf, objectsOf, testRenderer, treeOf } from "./support.ts";

const definition = (script: string, more = {}, name = "own") => ({
  "plugin.yaml": JSON.stringify({
    kind: "ConfigManagementPlugin",
    metadata: { name },
    spec: { generate: { command: ["bash", "-o", "pipefail", "-c"], args: [script] }, ...more },
  }),
});

async function prepare(files: Files, env: Record<string, string> = {}, name: string | undefined = "own") {
  const side = await testRenderer({ base: await treeOf(files) }).side(files);
  const entries = Object.entries(env).map(([key, value]) => ({ name: key, value }));
  return side.prepare({ path: "app", plugin: { name, env: entries } });
}

const CHART = {
  ...chart("app", "seen: {{ .Release.Name }} {{ .Release.Namespace }} {{ .Values.a }}"),
  "app/values.yaml": "a: default",
  "app/prod.yaml": "a: prod",
};
const KUSTOMIZATION = { "app/kustomization.yaml": "resources: [a.yaml]\nnamePrefix: x-", "app/a.yaml": configMap("a") };

describe.concurrent("a plugin that the base defines", () => {
  it.each([
    ["helm template .", {}, "release-name default default"],
    ['helm dep build >&2 && helm template "$ARGOCD_APP_NAME" -n $ARGOCD_APP_NAMESPACE .', {}, "web shop default"],
    ["helm template a . ${ARGOCD_ENV_ARGS}", { ARGS: "-f prod.yaml  --namespace=b" }, "a b prod"],
    ['helm template a . -f <(echo "$ARGOCD_ENV_V")', { V: "b: 1\na: inline" }, "a default inline"],
    ['echo "$ARGOCD_ENV_V" | helm template a . -f -', { V: "a: piped" }, "a default piped"],
    ["helm template a . --set b=1,a=${ARGOCD_ENV_A:-none}", {}, "a default none"],
    [
      'if [ -f prod.yaml ]; then\n F="-f prod.yaml"\nelse F=""; fi # why\nhelm template a . \\\n $F',
      {},
      "a default prod",
    ],
    ['helm template a . $( [ -n "$ARGOCD_ENV_F" ] && echo "-f $ARGOCD_ENV_F" )', { F: "prod.yaml" }, "a default prod"],
    ["helm template a . --set 'a=${ARGOCD_ENV_A}$DOMAIN' | envsubst", { A: "1." }, "a default 1.$DOMAIN"],
    ["helm init --client-only; helm plugin install x; helm template a . --set a=${COLOUR:-none}", {}, "a default none"],
    [
      'if [[ -v A ]] || [ -n "$B" ]; then exit 1; elif [[ -v ARGOCD_ENV_A ]]; then helm template $ARGOCD_ENV_A .; fi',
      { A: "given" },
      "given default default",
    ],
  ])("follows %j", async (script, env, seen) => {
    expect(await objectsOf(prepare({ ...CHART, ...definition(script) }, env))).toMatchObject([{ data: { seen } }]);
  });

  it("sees a sidecar's variable only if git tells its value", async () => {
    const sidecar = (...env: object[]) =>
      JSON.stringify({
        repoServer: { extraContainers: [{ name: "own", command: ["/var/run/argocd/argocd-cmp-server"], env }] },
      });
    const using = (name: string, ...sidecars: string[]) =>
      prepare({
        ...CHART,
        ...definition(`helm template a . --set a=\${${name}:-none}`),
        "values.yaml": sidecars.join("\n---\n"),
      });
    const blue = sidecar(
      { name: "A", value: "blue" },
      { name: "TOKEN", value: "hidden" },
      { name: "B", valueFrom: {} },
    );
    expect(await objectsOf(using("A", blue))).toMatchObject([{ data: { seen: "a default blue" } }]);
    expect((await using("C", blue)).standIns).toContain("The variable C, which a plugin reads, was taken to be unset.");
    const nameless = (text: string, name: string) => text.replace('"own"', JSON.stringify(name));
    expect(await objectsOf(using("A", sidecar(), nameless(blue, "other")))).toMatchObject([
      { data: { seen: "a default none" } },
    ]);
    const unknown = [
      using("A", nameless(blue, "one"), nameless(sidecar(), "two")),
      using("B", blue),
      using("TOKEN", blue),
      using("A", blue, sidecar()),
      using("A", blue, blue.replace("blue", "red")),
    ];
    for (const each of unknown) expect((await faultOf(each)).message).toContain("which only its container has");
  });

  it("passes Helm's output to kustomize, and the key follows the chart", async () => {
    const init = { command: ["sh", "-c", "helm template a . > all.yaml"] };
    const files = {
      ...CHART,
      ...definition("kustomize build", { init }),
      "app/kustomization.yaml": "resources: [all.yaml]\nnamePrefix: x-",
    };
    const [before, after] = await Promise.all([prepare(files), prepare({ ...files, "app/values.yaml": "a: new" })]);
    expect(await objectsOf(after)).toMatchObject([{ metadata: { name: "x-app" }, data: { seen: "a default new" } }]);
    expect(after.key).not.toBe(before.key);
  });

  it("substitutes in plain files, and in kustomize's output", async () => {
    const files = { ...KUSTOMIZATION, "app/a.yaml": "kind: A\nmetadata: { name: a }\ncount: ${ARGOCD_ENV_N}\n" };
    for (const script of ["kustomize build . | envsubst", 'for f in a*.yaml; do envsubst < "$f"; echo ---; done'])
      expect(await objectsOf(prepare({ ...files, ...definition(script) }, { N: "3" }))).toMatchObject([{ count: 3 }]);
  });

  it("is found in the values of Argo CD's chart, and its definition at the head is not followed", async () => {
    const values = (script: string) =>
      `configs:\n  cmp:\n    plugins:\n      own:\n        generate: { command: [sh, -c], args: [${script}] }\n`;
    const base = {
      "argocd/web.yaml": stream(application("web", { path: "app", source: { plugin: { name: "own" } } })),
      "install/values.yaml": values("kustomize build --enable-helm"),
      ...KUSTOMIZATION,
    };
    const head = { "app/a.yaml": configMap("a", "{ a: b }"), "install/values.yaml": values("echo") };
    const { plan, app, markdown } = await review(base, head);
    expect([plan.verdict, app("web").resources]).toMatchObject(["passed", [{ name: "x-a", change: "changed" }]]);
    expect(markdown).toContain("The plugin own was not run");
  });

  it("runs no program, reads nothing outside, and sees none of the job's variables", async () => {
    const outside = temporaryFolder();
    const ran = path.join(outside, "ran");
    fs.writeFileSync(path.join(outside, "a.yaml"), "a: canary");
    const withArgs = (ARGS: string) =>
      prepare({ ...CHART, ...definition("helm template . $ARGOCD_ENV_ARGS") }, { ARGS });
    const faults = await Promise.all(
      [
        prepare({ ...CHART, ...definition(`touch ${ran}; helm template .`) }),
        prepare({ ...CHART, ...definition("./helm template .") }),
        prepare({ ...CHART, ...definition("helm template . --set a=$PATH") }),
        prepare({ ...CHART, ...definition(`cat ${outside}/a.yaml`) }),
        withArgs(`--post-renderer touch --post-renderer-args ${ran}`),
        withArgs(`-f ${outside}/a.yaml`),
        withArgs(`--set-file a=${outside}/a.yaml`),
        withArgs(`--output-dir ${ran}`),
      ].map(faultOf),
    );
    expect(faults.map(({ reason }) => reason)).toEqual(faults.map(() => "plugin"));
    expect((await faultOf(withArgs("-f ../../a.yaml"))).message).toContain("outside the repository");
    expect((await faultOf(withArgs(`; touch ${ran}`))).message).toContain("takes a name and a chart");
    expect(fs.existsSync(ran)).toBe(false);
  });

  it("lifts kustomize's load restrictor only if the definition does", async () => {
    const files = { "app/kustomization.yaml": "resources: [../a.yaml]", "a.yaml": configMap("a") };
    const LIFT = "--load-restrictor LoadRestrictionsNone";
    expect(await namesOf(prepare({ ...files, ...definition(`kustomize build ${LIFT} .`) }))).toEqual(["a"]);
    const fromApplication = prepare({ ...files, ...definition("kustomize build $ARGOCD_ENV_LIFT") }, { LIFT });
    expect(await faultOf(fromApplication)).toMatchObject({ reason: "plugin" });
  });
});

describe.concurrent("argocd-vault-plugin", () => {
  const PLACEHOLDER = "<path:kv/shop#key>";

  it("leaves placeholders in, in its three forms", async () => {
    const plain = { "app/deep/a.yaml": configMap("a", `{ key: "${PLACEHOLDER}" }`) };
    expect(await objectsOf(prepare(plain, {}, "argocd-vault-plugin"))).toMatchObject([{ data: { key: PLACEHOLDER } }]);
    expect(await namesOf(prepare(KUSTOMIZATION, {}, "argocd-vault-plugin-kustomize"))).toEqual(["x-a"]);
    expect(await objectsOf(prepare(CHART, { HELM_VALUES: `a: ${PLACEHOLDER}` }, "avp-helm"))).toMatchObject([
      { data: { seen: `web shop ${PLACEHOLDER}` } },
    ]);
  });

  it("does not guess what an unknown variable means", async () => {
    expect((await faultOf(prepare(CHART, { FILES: "prod.yaml" }, "avp-helm"))).message).toContain("FILES");
  });

  it("is discovered by the usual find command", async () => {
    const discover = { find: { command: ["sh", "-c", "find . -name 'Chart.yaml' && find . -name 'values.yaml'"] } };
    const files = {
      ...CHART,
      ...definition("helm template a . | argocd-vault-plugin generate -s $SECRET -", { discover }),
    };
    expect(await namesOf(prepare(files, {}, ""))).toEqual(["app"]);
  });
});

it("takes a plugin whose discovery command cannot be followed only if no other may accept the source", async () => {
  const discover = { find: { command: ["sh", "-c", "find . -name '*.yaml' | xargs grep '<path'"] } };
  const files = { ...KUSTOMIZATION, ...definition("kustomize build", { discover }) };
  expect(await namesOf(prepare(files, {}, ""))).toEqual(["x-a"]);
  const other = definition("cat a.yaml", { discover: { fileName: "a.yaml" } }, "plain")["plugin.yaml"];
  expect(await faultOf(prepare({ ...files, "other.yaml": other }, {}, ""))).toMatchObject({ reason: "plugin" });
});

it("gives argo-cd-helmfile the Application's namespace and variables", async () => {
  const generate = { command: ["argo-cd-helmfile.sh"], args: ["generate"] };
  const helmfile = 'releases: [{ name: a, namespace: own, chart: ., values: [{ a: {{ requiredEnv "A" }} }] }]';
  const files = { ...CHART, ...definition("", { generate }), "app/helmfile.yaml.gotmpl": helmfile };
  expect(await objectsOf(prepare(files, { A: "given" }))).toMatchObject([{ data: { seen: "a shop given" } }]);
});

describe.concurrent("argocd-lovely-plugin", () => {
  it("renders each folder with Helm and then kustomize", async () => {
    const files = {
      ...chart("app/one", "a: {{ .Values.a }}"),
      "app/one/kustomization.yaml": "namePrefix: x-",
      "app/two/deep/a.yaml": configMap("plain"),
    };
    const env = { LOVELY_HELM_MERGE: "a: merged", LOVELY_KUSTOMIZE_MERGE: "nameSuffix: -y" };
    expect(await objectsOf(prepare(files, env, "argocd-lovely-plugin-v1.0"))).toMatchObject([
      { metadata: { name: "x-one-y" }, data: { a: "merged" } },
      { metadata: { name: "plain" } },
    ]);
  });

  it("takes its settings from its sidecar too, where the Application gives none", async () => {
    const env = [
      { name: "LOVELY_HELM_VALUES", value: "prod.yaml" },
      { name: "LOVELY_HELM_NAME", value: "shared" },
      { name: "LOVELY_PLUGINS", value: "argocd-vault-plugin generate -s vault -" },
    ];
    const sidecar = JSON.stringify({ containers: [{ name: "a", image: "ghcr.io/crumbhole/lovely:1.0.0", env }] });
    const preparation = prepare({ ...CHART, "patch.yaml": sidecar }, { LOVELY_HELM_NAME: "own" }, "lovely");
    expect(await objectsOf(preparation)).toMatchObject([{ data: { seen: "own shop prod" } }]);
  });

  it("runs no preprocessor", async () => {
    const fault = await faultOf(prepare(CHART, { LOVELY_PREPROCESSORS: "sed -i s/a/b/ values.yaml" }, "lovely"));
    expect(fault).toMatchObject({ reason: "plugin" });
  });
});

it("offers to declare only the plugins that have no stand-in, commented out", async () => {
  const wrapper = definition("kustomize build . | envsubst")["plugin.yaml"];
  const text = await pluginDeclarations(
    await treeOf({ ...definition("cue export\n  ./...", {}, "cue"), "a.yaml": wrapper }),
  );
  expect((await parseConfig(`version: 1\n${text}`, "config")).plugins).toBeUndefined();
  const uncommented = text.slice(text.indexOf("# plugins:")).replace(/^# /gm, "");
  expect((await parseConfig(uncommented, "config")).plugins).toMatchObject([{ metadata: { name: "cue" } }]);
});
