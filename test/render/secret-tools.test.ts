import fs from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { temporaryFolder } from "../support/files.ts";
import { application, deployment, review, stream } from "../support/review.ts";
import { chart, configMap, faultOf, objectsOf, prepare } from "./support.ts";

const encrypted = (data: string) => `ENC[AES256_GCM,data:${data},iv:AAAA,tag:AAAA,type:str]`;
const SOPS = "sops:\n  version: 3.9.0\n";
const secret = (data: string, metadata = "") =>
  `apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\n${metadata}stringData:\n  key: ${encrypted(data)}\n${SOPS}`;
const ksops = (fields: string, program = "ksops") =>
  `apiVersion: viaduct.ai/v1\nkind: ksops\nmetadata:\n  name: a\n  annotations:\n    config.kubernetes.io/function: "exec: { path: ${program} }"\n${fields}\n`;
const decoded = (text: string) => Buffer.from(text, "base64").toString();

describe.concurrent("KSOPS", () => {
  const base = {
    "base/kustomization.yaml": "generators: [ksops.yaml]",
    "base/ksops.yaml": ksops("files: [./db.enc.yaml]"),
    "base/db.enc.yaml": secret("b2xk"),
  };

  it("in a base, shows changed ciphertext as a changed Secret, and the report names the stand-in", async () => {
    const { plan, app, markdown } = await review(
      {
        ...base,
        "argocd/web.yaml": stream(application("web")),
        "apps/web/kustomization.yaml": "resources: [../../base, web.yaml]",
        "apps/web/web.yaml": stream(deployment("web")),
      },
      { "base/db.enc.yaml": secret("bmV3") },
    );
    expect(plan.verdict).toBe("passed");
    expect(app("web").resources).toMatchObject([{ kind: "Secret", name: "db", change: "changed" }]);
    expect(markdown).toContain("KSOPS was not run");
  });

  it("merges with a base's Secret, and gives other kinds too", async () => {
    const annotations = "  annotations: { kustomize.config.k8s.io/behavior: merge }\n";
    const objects = await objectsOf(
      prepare(
        {
          ...base,
          "app/kustomization.yaml": "namespace: shop\nresources: [../base]\ngenerators: [ksops.yaml]",
          "app/ksops.yaml": ksops("files: [more.yaml]"),
          "app/more.yaml": `${secret("Yg", annotations).replace("key:", "more:")}---\napiVersion: a.io/v1\nkind: Issuer\nmetadata: { name: b }\n${SOPS}`,
        },
        { path: "app" },
      ),
    );
    expect(objects.map(({ kind, metadata }) => `${kind} ${metadata.namespace}`)).toEqual([
      "Secret shop",
      "Issuer shop",
    ]);
    expect(Object.values<string>(objects[0].data).map(decoded)).toEqual([encrypted("b2xk"), encrypted("Yg")]);
    expect(objects[1].sops).toBeUndefined();
  });

  it("reads secretFrom, and a file whose kind and name are encrypted too", async () => {
    const files = {
      "app/kustomization.yaml": "generators: [ksops.yaml]",
      "app/ksops.yaml": ksops(
        "files: [all.yaml]\nsecretFrom: [{ metadata: { name: made }, envs: [a.env], files: [k=b.bin] }]",
      ),
      "app/all.yaml": secret("YQ").replace(/v1|Secret|db/g, encrypted("eA")),
      "app/a.env": `TOKEN=${encrypted("YQ")}\nsops_version=3.9.0\n`,
      "app/b.bin": "{}",
    };
    const objects = await objectsOf(prepare(files, { path: "app" }));
    expect(objects.map(({ metadata, data }) => [metadata.name, Object.keys(data)])).toEqual([
      ["encrypted-app-all-yaml", ["key"]],
      ["made", ["TOKEN", "k"]],
    ]);
  });

  it.each([
    [ksops("files: [../../outside.yaml]"), /outside the repository/],
    [ksops("files: [/etc/hostname]"), /outside the repository/],
    [ksops("files: [absent.yaml]"), /absent.yaml does not exist/],
    [ksops("files: [db.enc.yaml]", "./ksops"), /runs the kustomize plugin/],
  ])("refuses %j", async (generator, message) => {
    const fault = await faultOf(prepare({ ...base, "base/ksops.yaml": generator }, { path: "base" }));
    expect(fault.message).toMatch(message);
  });
});

describe.concurrent("helm-secrets", () => {
  const settings = { "helm.valuesFileSchemes": "secrets,secrets+age-import,secrets+gpg-import-kubernetes" };
  const files = {
    ...chart("app", "all: {{ toJson .Values | quote }}"),
    "private.yaml": `a: ${encrypted("YQ")}\n${SOPS}`,
  };
  const withFile = (file: string) => prepare(files, { path: "app", helm: { valueFiles: [file] } }, { settings });

  it.each([
    "secrets://../private.yaml",
    "secrets://sops!../private.yaml",
    "secrets+age-import:///keys/key.txt?../private.yaml",
    "secrets+gpg-import-kubernetes://argocd/keys#key.asc?../private.yaml",
  ])("reads %s with its ciphertext", async (file) => {
    const preparation = await withFile(file);
    expect(JSON.parse((await objectsOf(preparation))[0].data.all)).toEqual({ a: encrypted("YQ") });
    expect(preparation.inputs).toContain("private.yaml");
  });

  /** SOPS' ciphertext has the length of the value. */
  const hidden = (value: string, type = "str") =>
    `ENC[AES256_GCM,data:${Buffer.from(value).reverse().toString("base64")},iv:AAAA,tag:AAAA,type:${type}]`;
  const checked = (data: string, values: string, more = {}) =>
    prepare(
      { ...chart("app", data), "app/private.yaml": `${values}\n${SOPS}`, ...more },
      { path: "app", helm: { valueFiles: ["secrets://private.yaml"] } },
      { settings },
    );

  it("does not take an encrypted false for true", async () => {
    const values = `a: ${hidden("False", "bool")}\nb: ${hidden("True", "bool")}`;
    const [{ data }] = await objectsOf(
      checked("set: x{{ if .Values.a }}a{{ end }}{{ if .Values.b }}b{{ end }}", values),
    );
    expect(data.set).toBe("xb");
  });

  it("renders a chart that checks the form of an encrypted string, and shows its change", async () => {
    const data = 'id: {{ required "bad id" (regexFind "^[0-9a-z]{20}$" .Values.id) }}';
    const idOf = async (id: string) => (await objectsOf(checked(data, `id: ${hidden(id)}`)))[0].data.id;
    expect(await idOf("a".repeat(20))).not.toBe(await idOf("b".repeat(20)));
    expect((await faultOf(checked(data, `id: ${hidden("a".repeat(19))}`))).message).toContain("bad id");
  });

  it("sets a chart's schema aside only if it complains of nothing but ciphertext", async () => {
    const properties = {
      db: { properties: { port: { type: "integer" } } },
      count: { type: "integer" },
      port: { type: "integer" },
    };
    const schema = { "app/values.schema.json": JSON.stringify({ properties, required: ["count"] }) };
    const port = hidden("5432", "int");
    const withCount = (count: string) =>
      checked("port: {{ .Values.db.port | quote }}", `db:\n  port: ${port}\ncount: ${count}`, schema);
    expect(await objectsOf(withCount("1"))).toMatchObject([{ data: { port } }]);
    expect((await faultOf(withCount("many"))).message).toContain("count");
    expect((await faultOf(withCount("null"))).message).toContain("count");
    expect((await faultOf(checked("a: b", `db:\n  port: ${port}`, schema))).message).toContain("count");
    expect((await faultOf(withCount("1\nport: any"))).message).toContain("'/port'");
  });

  it("passes over a missing file only if it is optional, and reads nothing outside", async () => {
    expect(await objectsOf(withFile("secrets://?absent.yaml"))).toHaveLength(1);
    expect((await faultOf(withFile("secrets://absent.yaml"))).message).toContain("does not exist");
    expect((await faultOf(withFile("secrets://../../a.yaml"))).message).toContain("outside repository root");
    expect(await faultOf(withFile("secrets:///etc/hostname"))).toMatchObject({ reason: "plugin" });
  });
});

it("runs a plugin that states what it reads only when that changes, on a copy of nothing else", async () => {
  const log = path.join(temporaryFolder(), "log");
  const script = `echo $ARGOCD_APP_NAME >> '${log}'; test ! -e ../../README.md; cat a.yaml ../../lib/*.yaml`;
  const plugins = [
    { metadata: { name: "cat" }, reads: ["/lib"], spec: { generate: { command: ["sh", "-ec", script] } } },
  ];
  const source = { plugin: { name: "cat" } };
  const base = {
    "argocd/all.yaml": stream(application("web", { source }), application("api", { source })),
    "apps/web/a.yaml": configMap("web"),
    "apps/api/a.yaml": configMap("api"),
    "lib/b.yaml": `---\n${configMap("shared")}`,
    "README.md": "",
  };
  const own = await review(base, { "apps/web/a.yaml": configMap("web", "{ a: b }") }, { plugins });
  expect([own.app("web").status, own.app("api").status]).toEqual(["changed", "unchanged"]);
  expect(fs.readFileSync(log, "utf8")).not.toContain("api");
  const shared = await review(base, { "lib/b.yaml": `---\n${configMap("shared", "{ a: b }")}` }, { plugins });
  expect(shared.app("api").status).toBe("changed");
});
