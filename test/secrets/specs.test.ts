import { describe, expect, test } from "vitest";
import { checkApplications } from "../../src/commands/check.ts";
import { listApplications } from "../../src/commands/apps.ts";
import { mergePlans } from "../../src/commands/merge.ts";
import { renderApplications } from "../../src/commands/render.ts";
import { temporaryFolder } from "../support/files.ts";
import { OFFLINE_RUN } from "../support/options.ts";
import { REPO_URL } from "../support/repository.ts";
import { application, chart, configMap, review, secret, stream } from "../support/review.ts";

const atHead = (repo) => ({ repo, targetBranch: "main", ...OFFLINE_RUN });

test("a credential is hidden in each part of a spec, though nothing renders, in `diff` and in `apps`", async () => {
  const at = (n) => {
    const patch = `- op: add\n  path: /stringData/entry\n  value: otter-patch-${n}\n`;
    const sources = [
      { helm: { valuesObject: { db: { password: `otter-object-${n}`, pin: 770000 + n, replicas: n } } } },
      { helm: { values: `db:\n  password: >-\n    otter-text-${n}\n  # token: otter-comment-${n}\n` } },
      { helm: { parameters: [{ name: "auth.rootPassword", value: `otter-parameter-${n}` }] } },
      { helm: { valueFiles: [`https://example.com/values.yaml?token=otter-query-${n}`] } },
      { plugin: { env: [{ name: "API_TOKEN", value: `otter-env-${n}` }] } },
      { plugin: { parameters: [{ name: "password", string: `otter-plugin-${n}` }] } },
      { kustomize: { patches: [{ target: { kind: "Secret" }, patch }] } },
      { kustomize: { patches: [{ target: { kind: "Secret" }, patch: `data: { a: ${btoa(`otter-${n}`)} }` }] } },
      { directory: { jsonnet: { extVars: [{ name: "apiKey", value: `otter-jsonnet-${n}` }] } } },
      { repoURL: `https://ci:otter-login-${n}@git.example.com/x.git` },
    ];
    const set = {
      apiVersion: "argoproj.io/v1alpha1",
      kind: "ApplicationSet",
      metadata: { name: "set", namespace: "argocd" },
      spec: {
        generators: [{ list: { elements: [{ password: `otter-element-${n}` }] } }],
        template: {
          metadata: { name: "generated" },
          spec: application("generated", { source: { helm: { values: "greeting: {{password}}" } } }).spec,
        },
      },
    };
    const apps = sources.map((source, index) => application(`app-${index}`, { source }));
    return { "argocd/all.yaml": stream(...apps, set) };
  };
  const { plan, repo, app } = await review(at(1), at(2));
  expect(app("app-0").specDiff).toMatch(/^\+ +replicas: 2$/m);
  expect(plan.applications).toHaveLength(11);
  for (const { specDiff } of plan.applications) expect(specDiff).toContain("(hidden)");
  for (const result of [plan, await listApplications(atHead(repo))])
    expect(JSON.stringify(result).match(/otter-\w+|77000/g)).toBeNull();
});

test("`apps` hides a value that a spec gives to a Secret under any key", async () => {
  const web = application("web", {
    source: { helm: { valuesObject: { smtp: "otter-copper-1", colour: "deep-red" } } },
  });
  const template = stream(secret("mail", { stringData: { entry: "{{ .Values.smtp }}" } }));
  const { repo } = await review(
    { "argocd/web.yaml": stream(web), ...chart("apps/web", { "a.yaml": template }) },
    { a: "" },
  );
  const [{ manifest }] = (await listApplications(atHead(repo))).applications;
  expect(manifest.spec.source?.helm?.valuesObject).toEqual({ smtp: "(hidden)", colour: "deep-red" });
});

describe("an error that quotes a password from a values file", () => {
  const failing = chart(
    "apps/web",
    { "a.yaml": '{{ fail (printf "bad %s %s" .Values.password (b64enc .Values.password)) }}' },
    { password: "otter-copper" },
  );
  const shop = (a) => ({ "apps/shop/all.yaml": stream(configMap("shop", { a })) });

  test("is masked by every command", async () => {
    const base = { "argocd/shop.yaml": stream(application("shop")), ...shop("1") };
    const { plan, repo } = await review(base, { "argocd/web.yaml": stream(application("web")), ...failing });
    const options = atHead(repo);
    const others = [
      checkApplications(options),
      renderApplications(options),
      renderApplications({ ...options, secrets: "include" }),
    ];
    for (const result of [plan, ...(await Promise.all(others))]) {
      expect(JSON.stringify(result)).toContain("bad (hidden) (hidden)");
      expect(JSON.stringify(result)).not.toContain("otter");
    }
  });

  test("is masked alike with any cache when the change does not touch the parent that fails", async () => {
    const base = {
      "argocd/all.yaml": stream(application("shop"), application("web")),
      "apps/web/templates/child.yaml": stream(application("child")),
      ...failing,
      ...shop("1"),
    };
    const { plan, run } = await review(base, shop("2"));
    const cacheDir = temporaryFolder();
    await run({ cacheDir, base: "main", head: "main" });
    for (const result of [plan, await run({ cacheDir }), await run({ all: true })]) {
      expect(JSON.stringify(result)).toContain("bad (hidden) (hidden)");
      expect(JSON.stringify(result)).not.toContain("otter");
    }
  });
});

test("a credential that an untouched chart computes is hidden where a change copies it, cold, warm and with --all", async () => {
  const template = stream(secret("mail", { stringData: { token: "{{ sha1sum .Release.Name }}" } }));
  const computed = "1d6e1cf70ec6f9ab28d3ea4b27a49a77654d370e";
  const at = (data) => ({ "apps/web/all.yaml": stream(configMap("web", data)) });
  const base = {
    "argocd/all.yaml": stream(application("web"), application("mail")),
    ...chart("apps/mail", { "a.yaml": template }),
  };
  const { plan, run, repo, app } = await review({ ...base, ...at({}) }, at({ token: computed }));
  expect(app("web").resources[0].diff).toContain("token: (hidden)");
  const cacheDir = temporaryFolder();
  await renderApplications({ ...atHead(repo), ref: "main", cacheDir });
  for (const other of [await run({ cacheDir }), await run({ all: true })])
    expect(other.applications).toEqual(plan.applications);
});

test("`merge` hides a login that a stored plan holds, and so does an error that ends a run", async () => {
  const at = (a) => ({
    "argocd/web.yaml": stream(application("web")),
    "apps/web/all.yaml": stream(configMap("web", { a })),
  });
  const { plan, run } = await review(at("1"), at("2"));
  const url = REPO_URL.replace("://", "://ci:hunter2@");
  expect(mergePlans([{ ...plan, notes: [url] }]).notes).toEqual([url.replace("hunter2", "(hidden)")]);
  await expect(run({ base: url })).rejects.toThrow("ci:(hidden)@");
});
