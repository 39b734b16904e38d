import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { maskSecret } from "../../src/diff/mask-secret.ts";
import { compareAtRef } from "../../src/commands/compare.ts";
import { renderApplications } from "../../src/commands/render.ts";
import { openFragmentReader } from "../../src/secrets/fragments.ts";
import { planInShards } from "../plan/support.ts";
import { temporaryFolder } from "../support/files.ts";
import { OFFLINE_RUN } from "../support/options.ts";
import { createRepository } from "../support/repository.ts";
import {
  application,
  chart,
  configMap,
  deployment,
  review,
  reviewObjects,
  rootConfig,
  secret,
  stream,
} from "../support/review.ts";

const base64 = (text) => Buffer.from(text).toString("base64");
const everything = ({ plan, markdown, text }) => JSON.stringify(plan) + markdown + text;

test("no Secret value reaches any output, wherever else it stands", async () => {
  const odd = fc.string({ unit: fc.constantFrom(..."\"'\\:#{}<&é日 \t\u001B\u00A0"), maxLength: 3 });
  // Each line carries its own marker, which no quoting alters.
  const marker = fc.stringMatching(/^[a-z]{8}$/).map((letters) => `zq7${letters}`);
  const line = fc
    .tuple(fc.constantFrom("", "password = ", "user: ", "- "), odd, marker, odd)
    .map((parts) => parts.join(""));
  const value = fc.array(line, { minLength: 1, maxLength: 3 }).map((lines) => lines.join("\n"));
  const objectsFor = (values) =>
    values.flatMap((text, index) => {
      const fields = index % 2 ? { data: { entry: base64(text) } } : { stringData: { entry: text } };
      const annotations = { "kubectl.kubernetes.io/last-applied-configuration": JSON.stringify(fields), note: text };
      const copies = {
        plain: text,
        encoded: base64(text),
        json: JSON.stringify({ text }),
        file: `first\n${text}\nlast\n`,
      };
      return [secret(`secret-${index}`, fields, { annotations }), configMap(`copy-${index}`, copies)];
    });
  const [before, after] = [1, 2].map((seed) => fc.sample(value, { seed, numRuns: 100 }));
  // Some go, some change and some come.
  const output = everything(await reviewObjects(objectsFor(before).slice(0, 160), objectsFor(after).slice(40)));
  expect(output).toContain("copy-99");
  expect(output.match(/.{0,40}zq7.{0,20}/g)).toBeNull();
  expect([...before, ...after].filter((text) => output.includes(base64(text)))).toEqual([]);
});

test("a Secret's diff tells which keys changed", async () => {
  const at = (value) => secret("mail", { stringData: { same: "otter-copper-1", rotated: value } });
  const { app } = await reviewObjects([at("walrus-quartz-2")], [at("heron-marble-3")]);
  expect(app("web").resources[0].hunks).toEqual([
    { place: "stringData", lines: ["-rotated: (hidden)", "+rotated: (hidden, changed)"] },
  ]);
});

test("a value given in the Application's own Helm values is hidden there too", async () => {
  const at = (password) =>
    stream(application("web", { source: { helm: { values: `mail:\n  password: ${password}\n` } } }));
  const template = stream(
    secret("mail", { stringData: { "mail.ini": "[smtp]\npassword = {{ .Values.mail.password }}\n" } }),
  );
  const result = await review(
    { "argocd/web.yaml": at("hunter2"), ...chart("apps/web", { "a.yaml": template }) },
    { "argocd/web.yaml": at("swordfish") },
  );
  expect(result.app("web").specDiff).toContain("password: (hidden)");
  expect(everything(result)).not.toMatch(/hunter2|swordfish/);
});

test.each([
  ["breaks", "", "{{ fail 1 }}"],
  ["repairs", "{{ fail 1 }}", ""],
])("both passwords are hidden when the change that rotates one also %s the chart", async (_, before, after) => {
  const at = (password, replicas, fault) => ({
    "argocd/web.yaml": stream(
      application("web", { source: { helm: { values: `password: ${password}\nreplicas: ${replicas}\n` } } }),
    ),
    ...chart("apps/web", {
      "a.yaml": stream(secret("mail", { stringData: { pin: "{{ .Values.password }}" } })) + fault,
    }),
  });
  const result = await review(at("otter-copper-1", 1, before), at("heron-marble-2", 2, after));
  expect(result.markdown).toContain("+replicas: 2");
  expect(everything(result)).not.toMatch(/otter-copper|heron-marble/);
});

test("a trivial value, or one that is a name, shreds nothing", async () => {
  const settings = secret("settings", {
    stringData: { tls: "true", port: "5432", host: "web-database", token: "changed" },
  });
  const at = (value) => [settings, configMap("web-database", { tls: value, url: `web-database:5432/${value}` })];
  const { app, markdown } = await reviewObjects(at("false"), at("true"));
  expect(app("web")).toMatchObject({ status: "changed", resources: [{ name: "web-database", change: "changed" }] });
  expect(markdown).toContain('+tls: "true"');
  expect(markdown).toContain("+url: web-database:5432/true");
});

test("another group's Secret is shown, but a core one inside another object is not", async () => {
  const at = (value) => [
    {
      apiVersion: "locker.example.com/v1",
      kind: "Secret",
      metadata: { name: "a" },
      data: { visibility: `visibility-${value}` },
    },
    {
      apiVersion: "example.com/v1",
      kind: "Policy",
      metadata: { name: "b" },
      objects: [secret("c", { stringData: { pin: `otter-${value}` } })],
    },
    deployment("web"),
  ];
  const result = await reviewObjects(at("old"), at("new"));
  expect(result.markdown).toContain("+visibility: visibility-new");
  expect(everything(result)).not.toContain("otter-");
});

test("a misspelt or misshapen data field is masked too", () => {
  expect(maskSecret(secret("a", { type: "Opaque", stringdata: { pin: 1234 }, data: "text" }))).toEqual(
    secret("a", { type: "Opaque", stringdata: { pin: "(hidden)" }, data: "(hidden)" }),
  );
});

describe("a value that only an untouched Application's Secret holds", () => {
  const source = (path: string) => ({ source: { helm: { valueFiles: ["/shared.yaml"] } }, path });
  const template = (object: object) => ({ "a.yaml": stream(object) });
  const base = {
    ".wetdiff.yaml": JSON.stringify({ instances: ["one", "two"].map((name) => ({ name, roots: [{ path: name }] })) }),
    "one/all.yaml": stream(application("web"), application("shop", source("apps/shop")), application("plain")),
    "two/all.yaml": stream(application("mail", source("apps/mail")), application("kept")),
    "shared.yaml": "smtp: otter-copper-1\n",
    "apps/web/all.yaml": stream(deployment("web"), configMap("web", { a: "1" })),
    ...chart("apps/shop", template(configMap("shop", { a: "1" }))),
    ...chart("apps/mail", template(secret("mail", { stringData: { entry: "{{ .Values.smtp }}" } }))),
    "apps/plain/all.yaml": stream(
      secret("plain", { data: { password: base64("swordfish"), dsn: base64("p@ss:w0r!") } }),
    ),
    "apps/kept/kustomization.yaml": "secretGenerator: [{ name: kept, envs: [kept.env] }]",
    "apps/kept/kept.env": "TOKEN=Walrus9Quartz2Heron\n",
  };
  const copies = {
    word: "swordfish",
    marks: "p@ss:w0r!",
    url: "https://bot:Walrus9Quartz2Heron@example.com/x",
    encoded: base64("header Walrus9Quartz2Heron"),
    glued: "idWalrus9Quartz2Heronx",
    shown: "heron-marble-3",
  };

  test("is hidden where a change copies it, with any cache and in shards", async () => {
    const result = await review(base, {
      "apps/web/all.yaml": stream(deployment("web"), configMap("web", copies)),
      "apps/shop/templates/a.yaml": stream(configMap("shop", { a: "{{ .Values.smtp }}" })),
    });
    expect(everything(result)).toContain(copies.shown);
    expect(everything(result)).not.toMatch(/otter|swordfish|w0r|Quartz/);
    expect(everything(result)).not.toContain(copies.encoded);
    const cacheDir = temporaryFolder();
    const afterRender = temporaryFolder();
    await result.run({ cacheDir, base: "main", head: "main" });
    await renderApplications({
      repo: result.repo,
      ref: "main",
      targetBranch: "main",
      offline: true,
      env: process.env,
      cacheDir: afterRender,
    });
    const others = [
      result.run({ cacheDir }),
      result.run({ cacheDir: afterRender }),
      result.run({ apps: ["web", "shop"] }),
      planInShards(result.repo, 2),
    ];
    const changed = ({ applications }) => applications.filter(({ status }) => status === "changed");
    for (const other of await Promise.all(others)) expect(changed(other)).toEqual(changed(result.plan));
  });

  const manifest = (kind: string, rest: string) => `apiVersion: v1\nkind: ${kind}\nmetadata:\n  name: kept\n${rest}\n`;
  const patched = (patch: string) =>
    `resources: [own.yaml]\npatches: [{ path: in.yaml, target: { name: kept } }]${patch}`;
  test.each([
    [
      "a manifest that is a Secret's file",
      "secretGenerator: [{ name: kept, files: [in.yaml] }]",
      manifest("Login", "password: correct-horse"),
    ],
    ["a patch that states another kind", patched(""), manifest("Any", "stringData:\n  entry: correct-horse")],
    [
      "a variable in a manifest that is a Secret's file",
      "secretGenerator: [{ name: kept, files: [in.yaml] }]",
      manifest("Pod", "env:\n- name: DB_PASSWORD\n  value: correct-horse"),
    ],
    [
      "another object, by a replacement",
      `resources: [own.yaml, in.yaml]\nreplacements: [{ source: { kind: Any, fieldPath: spec.word }, targets: [{ select: { kind: Secret }, fieldPaths: [stringData.entry], options: { create: true } }] }]`,
      manifest("Any", "spec:\n  word: correct-horse"),
    ],
    [
      "another object, by a replacement in a kustomization of one line",
      `{ resources: [own.yaml, in.yaml], replacements: [{ source: { kind: Any, fieldPath: spec.word }, targets: [{ select: { kind: Secret }, fieldPaths: [stringData.entry], options: { create: true } }] }] }`,
      manifest("Any", "spec:\n  word: correct-horse"),
    ],
    [
      "a patch of a Secret inside another object",
      "resources: [outer.yaml]\npatches: [{ path: in.yaml }]",
      manifest("Object", "spec:\n  manifest:\n    stringData:\n      entry: correct-horse"),
    ],
    ["a JSON patch", patched(""), "- { op: add, path: /stringData, value: { entry: correct-horse } }"],
    [
      "a literal",
      "apiVersion: kustomize.config.k8s.io/v1beta1\nsecretGenerator: [{ name: kept, literals: [entry=correct-horse] }]",
      "",
    ],
  ])("is hidden though it looks ordinary and comes from %s", async (_, kustomization, file) => {
    const kept = {
      "apps/kept/kustomization.yaml": kustomization,
      "apps/kept/in.yaml": file,
      "apps/kept/outer.yaml": manifest("Object", "spec:\n  manifest:\n    apiVersion: v1\n    kind: Secret"),
      "apps/kept/own.yaml": manifest("Secret", ""),
    };
    const copy = configMap("web", { copy: "correct-horse", shown: copies.shown });
    const result = everything(await review({ ...base, ...kept }, { "apps/web/all.yaml": stream(copy) }));
    expect(result).toContain(copies.shown);
    expect(result).not.toContain("correct-horse");
  });

  const withPassword = (action: string) => manifest("Secret", `stringData:\n  password: {{ ${action} }}`);
  test.each([
    [
      "a variable of an earlier document",
      "Summer2024!",
      `{{- $word := "Summer2024!" }}\n${manifest("ServiceAccount", "---")}${withPassword("$word")}`,
    ],
    ["a name that it joins to another", "kept-TigerLilyRose", withPassword('printf "%s-TigerLilyRose" .Release.Name')],
    [
      "a templated manifest",
      "Summer2024!",
      withPassword('tpl (.Files.Get "pod.yaml") . | quote').replace("password", "pod.yaml"),
      {
        "apps/kept/pod.yaml": manifest(
          "Pod",
          "id: {{ .Release.Name }}-a\nenv:\n- name: DB_PASSWORD\n  value: Summer2024!",
        ),
      },
    ],
    [
      "values that look like a manifest",
      "Summer2024!",
      withPassword(".Values.spec.bind"),
      { "apps/kept/values.yaml": manifest("WebService", "spec:\n  bind: Summer2024!") },
    ],
    [
      "a key of its values",
      "correct-horse-battery",
      withPassword("keys .Values.clients | sortAlpha | first"),
      { "apps/kept/values.yaml": "clients:\n  correct-horse-battery: ci\n" },
    ],
  ])("is hidden though a template takes it from %s", async (_, copy, text, more = {}) => {
    const { "apps/kept/kustomization.yaml": _kept, ...others } = base;
    const head = { "apps/web/all.yaml": stream(configMap("web", { copy, shown: copies.shown })) };
    const result = everything(await review({ ...others, ...chart("apps/kept", { "all.yaml": text }), ...more }, head));
    expect(result).toContain(copies.shown);
    expect(result).not.toContain(copy);
  });

  test("is hidden in a URL though it looks like a path", async () => {
    const own = {
      "apps/plain/all.yaml": stream(secret("plain", { stringData: { password: "correct-horse/battery-staple" } })),
    };
    const url = "https://api.example.com/hook?key=correct-horse/battery-staple";
    const result = everything(
      await review({ ...base, ...own }, { "apps/web/all.yaml": stream(configMap("web", { url })) }),
    );
    expect(result).toContain("hook?key=(hidden)");
    expect(result).not.toContain("battery-staple");
  });

  test.each(["env.GITHUB_PAT", "githubPat"])("is hidden if it is the parameter %s of a spec", async (name) => {
    const [copy, path] = ["ghp_a8Kd93jfLq0Zx7Vb2Nm4", "apps/shop"];
    const holder = application("kept", { path, source: { helm: { parameters: [{ name, value: copy }] } } });
    const head = { "apps/web/all.yaml": stream(configMap("web", { copy, shown: copies.shown })) };
    const result = everything(await review({ ...base, "two/all.yaml": stream(holder) }, head));
    expect(result).toContain(copies.shown);
    expect(result).not.toContain(copy);
  });

  test("stays hidden beside a later edit", async () => {
    const at = (a: string) => ({ "apps/web/all.yaml": stream(configMap("web", { a, password: "swordfish" })) });
    const result = await review({ ...base, ...at("1") }, at("2"));
    expect(result.app("web").resources[0].diff).toContain("password: (hidden)");
  });

  test("is hidden by `render` and `compare` when its holder is not among those shown", async () => {
    const repo = createRepository({
      ...base,
      ".wetdiff.yaml": rootConfig(),
      "argocd/all.yaml": stream(
        ...["web", "other", "kept"].map((env) => application(`shop-${env}`, { env, path: `apps/${env}` })),
      ),
      "apps/web/all.yaml": stream(configMap("web", { url: copies.url, shown: copies.shown })),
      "apps/other/all.yaml": stream(configMap("web", {})),
    });
    const options = { repo, ...OFFLINE_RUN };
    const results = [
      renderApplications({ ...options, apps: ["shop-web"] }),
      compareAtRef({ ...options, from: "web", to: "other" }),
    ];
    for (const result of results) {
      expect(JSON.stringify(await result)).toContain(copies.shown);
      expect(JSON.stringify(await result)).not.toContain("Quartz");
    }
  });

  test("costs a new image tag no search", async () => {
    const container = { image: "registry.example.com/web:1.1.0" };
    const { app } = await review(base, {
      "apps/web/all.yaml": stream(deployment("web", { container }), configMap("web", { a: "1" })),
    });
    expect(app("web").status).toBe("changed");
    expect(openFragmentReader()(app("web")).all).toEqual(new Set());
  });
});
