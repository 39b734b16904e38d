import { describe, expect, test } from "vitest";
import { allowancesIn } from "../../src/checks/allowances.ts";
import { dumpYaml } from "../../src/kubernetes/yaml/index.ts";
import { isDowngrade } from "../../src/report/document/versions.ts";
import { distinctFaults } from "../../src/report/findings.ts";
import { renderMarkdown } from "../../src/report/markdown/index.ts";
import { chartRepository } from "../remote/support/archives.ts";
import { files, serve } from "../remote/support/http.ts";
import { temporaryFolder } from "../support/files.ts";
import {
  application,
  chart,
  configMap,
  deployment,
  occurrences,
  review,
  reviewObjects,
  stream,
} from "../support/review.ts";

const object = (apiVersion, kind, name, fields) => ({ apiVersion, kind, metadata: { name }, ...fields });
const service = (port) => object("v1", "Service", "web", { spec: { ports: [{ name: "http", port }] } });
const role = (...verbs) =>
  object("rbac.authorization.k8s.io/v1", "Role", "reader", {
    rules: [{ apiGroups: [""], resources: ["pods"], verbs }],
  });
const claim = (name, storage = "1Gi") =>
  object("v1", "PersistentVolumeClaim", name, {
    spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage } } },
  });
const web = (tag, options = {}) => deployment("web", { container: { image: `web:${tag}` }, ...options });
const withFinalizer = (app) => ({
  ...app,
  metadata: { ...app.metadata, finalizers: ["resources-finalizer.argocd.argoproj.io"] },
});

function set(sites, path = "apps/web") {
  const { spec } = application("{{site}}", { path });
  const template = { metadata: { name: "web-{{site}}", labels: { env: "production" } }, spec };
  const generators = [{ list: { elements: sites.map((site) => ({ site })) } }];
  return object("argoproj.io/v1alpha1", "ApplicationSet", "web", {
    metadata: { name: "web", namespace: "argocd" },
    spec: { generators, template },
  });
}

describe("risk first", () => {
  test("the Service comes before RBAC, and a CRD takes one line, with what tightens", async () => {
    const crd = (properties, required = []) => {
      const schema = { type: "object", properties: { spec: { type: "object", properties, required } } };
      return object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "berths.example.com", {
        spec: {
          group: "example.com",
          scope: "Namespaced",
          names: { kind: "Berth", plural: "berths" },
          versions: [{ name: "v1", served: true, storage: true, schema: { openAPIV3Schema: schema } }],
        },
      });
    };
    const text = (maxLength) => ({ type: "string", maxLength });
    const knobs = (length) => Object.fromEntries([..."abcdefgh"].map((key) => [`knob${key}`, text(length)]));
    const { markdown } = await reviewObjects(
      [crd({ ...knobs(5), old: text(5), label: text(9) }), role("get"), service(80)],
      [crd({ ...knobs(50), owner: text(5), label: text(3) }, ["owner"]), role("get", "list"), service(81), web("1")],
    );
    expect(markdown).toContain("1 object added, 3 changed, 0 deleted");
    expect(markdown.match(/(?<=^@@ (?:new )?)\w+(?=\/)/gm)).toEqual(["Service", "Deployment", "Role"]);
    expect(markdown).toContain("drops `.spec.old`; requires `.spec.owner`; restricts `.spec.label`\n");
    expect(markdown).toContain("No object in git is found to break.");
    expect(markdown).not.toContain("knob");
  });

  test("a folder that moves changes no deployed object, and the set's edit is shown once", async () => {
    const { markdown } = await review(
      {
        "argocd/root.yaml": stream(application("argocd", { path: "sets" })),
        "sets/web.yaml": stream(set(["oslo", "rome"])),
        "apps/web/all.yaml": stream(web("1")),
      },
      {
        "sets/web.yaml": stream(set(["oslo", "rome"], "services/web")),
        "apps/web/all.yaml": null,
        "services/web/all.yaml": stream(web("1")),
      },
    );
    expect(markdown).toContain("No deployed object changes");
    expect(occurrences(markdown, "+path: services/web")).toBe(1);
  });
});

test("what the change does not touch takes one line at the foot", async () => {
  const remote = application("far", { source: { repoURL: "https://git.example.com/other.git" } });
  const { markdown } = await review(
    {
      "argocd/apps.yaml": stream(application("web"), remote),
      "apps/web/all.yaml": stream(web("1"), configMap("Bad_Name", {})),
    },
    { "apps/web/all.yaml": stream(web("2"), configMap("Bad_Name", {})) },
  );
  expect(markdown.split("\n").filter((line) => /far|invalid-object|Bad_Name|evaluated/.test(line))).toEqual([
    "<sub>Not from this change: 1 finding that the base has too (`invalid-object`); 1 not evaluated (`far`). The full report has them.</sub>",
  ]);
});

describe("one fault once", () => {
  test.each([
    [["oslo", "bergen"], "web-{bergen,oslo}"],
    [[..."abcdefghi"].map((letter) => `site${letter}`), "web"],
  ])("two claims pruned from %j are two blockers, which one line accepts", async (sites, glob) => {
    const { markdown, run } = await review(
      { "argocd/set.yaml": stream(set(sites)), "apps/web/all.yaml": stream(web("1"), claim("logs"), claim("data")) },
      { "apps/web/all.yaml": stream(web("1")) },
    );
    expect(markdown).toContain("2 blockers");
    const lines = markdown.match(/wetdiff-allow: [^`]+/g);
    expect(lines).toEqual([`wetdiff-allow: destructive-prune ${glob}`]);
    expect((await run({ allow: allowancesIn(lines[0]) })).verdict).toBe("passed");
    expect((await run({ allow: allowancesIn("wetdiff-allow: destructive-prune we?") })).verdict).toBe("blocked");
  });

  test("many faults of one line are told by the first, and a set's long names once", async () => {
    const sites = [..."abcde"].map((letter) => `northern-${letter}`);
    const claims = [1, 2, 3, 4].map((number) => claim(`data-${number}`));
    const { markdown } = await review(
      { "argocd/set.yaml": stream(set(sites)), "apps/web/all.yaml": stream(web("1"), ...claims) },
      { "apps/web/all.yaml": stream(web("2")) },
    );
    expect(markdown).toContain("4 blockers");
    expect(markdown.match(/\[destructive-prune\].*/g)).toEqual([
      expect.stringMatching(
        /`web-northern-\{a,b,c,d,e\}`.*data-1.*Likewise for .*data-2.*data-3.*data-4.*wetdiff-allow/,
      ),
    ]);
    expect(markdown).toContain("| Version of | From | To |\n");
  });

  test("accepting a parent's deletion accepts its cascade, and no other deletion", async () => {
    const [site, ash, fir, other] = ["site", "ash", "fir", "other"].map((name) =>
      withFinalizer(application(name, { path: name === "site" ? "site" : "apps/web" })),
    );
    const { markdown, run } = await review(
      {
        "argocd/apps.yaml": stream(site, other, application("web")),
        "site/apps.yaml": stream(ash, fir),
        "apps/web/all.yaml": stream(claim("data")),
      },
      { "argocd/apps.yaml": stream(application("web")) },
    );
    expect(markdown).not.toMatch(/wetdiff-allow: [^`]*(?:ash|fir)/);
    const { findings } = await run({ allow: [{ rule: "application-deleted", glob: "site" }] });
    expect(findings.filter(({ blocking }) => blocking).map((finding) => finding.application)).toEqual(["other"]);
  });

  test("sets with assumed clusters share one warning, and lost data comes first", () => {
    const finding = (name, fields) => ({ new: true, application: name, file: `${name}.yaml`, line: 1, ...fields });
    const assumed = (name, clusters) =>
      finding(name, {
        rule: "not-evaluated",
        severity: "warning",
        message: `Neither git nor the config lists the clusters that an ApplicationSet selects, so it was evaluated for ${clusters}.`,
      });
    const pruned = (name, message) => finding(name, { rule: "destructive-prune", severity: "error", message });
    const faults = distinctFaults([
      assumed("api", "one cluster"),
      assumed("web", "oslo and rome"),
      pruned("cache", "Most objects go."),
      pruned("db", "PersistentVolumeClaim/data goes."),
    ]);
    expect(faults.map(({ applications }) => applications)).toEqual([["db"], ["cache"], ["api", "web"]]);
  });
});

describe("what a reviewer would look up", () => {
  test("a subchart's notes and deprecation, an overridden edit, and no count of relabelled objects", async () => {
    const labelled = JSON.stringify(configMap("c", {}, { labels: { "helm.sh/chart": "shop-{{ .Chart.Version }}" } }));
    const shop = (name, ...valueFiles) => application(name, { path: "shop", source: { helm: { valueFiles } } });
    const changes = "- kind: removed\n  description: No more night crossings\n";
    const release = { apiVersion: "v2", name: "ferry", version: "2.0.0", deprecated: true };
    const { markdown } = await review(
      {
        "argocd/apps.yaml": stream(shop("east", "/prod.yaml"), shop("west", "/prod.yaml", "/west.yaml")),
        ...chart("shop", { "c.yaml": labelled, "d.yaml": stream(configMap("d", { size: "{{ .Values.size }}" })) }),
        "shop/charts/ferry/Chart.yaml": "apiVersion: v2\nname: ferry\nversion: 1.0.0\n",
        "prod.yaml": "size: 1\n",
        "west.yaml": "size: 8\n",
      },
      {
        "shop/Chart.yaml": "apiVersion: v2\nname: shop\nversion: 1.0.1\n",
        "shop/charts/ferry/Chart.yaml": JSON.stringify({
          ...release,
          annotations: { "artifacthub.io/changes": changes },
        }),
        "prod.yaml": "size: 2\n",
      },
    );
    expect(markdown).toContain("0 objects added, 1 changed, 0 deleted");
    expect(markdown).toContain("| chart `ferry` | `1.0.0` | `2.0.0` **major** |");
    expect(markdown).toContain("**The chart is deprecated:** `ferry 2.0.0`");
    expect(markdown).toContain("`ferry 2.0.0`: removed: No more night crossings");
    expect(markdown).toContain("`size` in `prod.yaml` misses `west` in `production`, where `west.yaml` overrides it.");
  });

  test("an edit of a kustomize base misses the overlay that sets the same field", async () => {
    const overlay = "resources: [../../base]\n";
    const base = (replicas) => dumpYaml(web("1", { replicas }));
    const { markdown } = await review(
      {
        "argocd/apps.yaml": stream(application("east"), application("west")),
        "base/kustomization.yaml": "resources: [web.yaml]\n",
        "base/web.yaml": base(2),
        "apps/east/kustomization.yaml": overlay,
        "apps/west/kustomization.yaml": `${overlay}replicas: [{ name: web, count: 8 }]\n`,
      },
      { "base/web.yaml": base(3) },
    );
    expect(markdown).toContain(
      "`replicas` in `base/web.yaml` misses `west` in `production`, where `apps/west/kustomization.yaml` overrides it.",
    );
  });

  test("a release shows its workload and new objects, shortens its configuration, and cuts RBAC", async () => {
    const { plan } = await reviewObjects(
      [web("1"), configMap("rules", {}), role("get")],
      [
        web("2"),
        service(80),
        role(...Array.from({ length: 30 }, (_, index) => `verb${index}`.repeat(20))),
        configMap(
          "rules",
          Object.fromEntries(Array.from({ length: 99 }, (_, index) => [`key${index}`, "x".repeat(150)])),
        ),
      ],
    );
    const charts = [{ name: "ferry", from: "1.0.0", to: "1.1.0", notes: [], isDependency: true }];
    const markdown = renderMarkdown({ ...plan, applications: plan.applications.map((app) => ({ ...app, charts })) });
    expect(markdown).toContain("**New** in `ferry`: `Service/web`");
    expect(markdown).toMatch(/Chart `ferry` · [^]*\+image: web:2[^]*key1: x[^]*Cut for length.*`Role\/reader`/);
    expect(markdown.length).toBeLessThan(4500);
  });

  test("a version that staging has left behind is not set against staging's", async () => {
    const envs = { staging: "1.9.0", production: "1.7.2" };
    const { markdown } = await review(
      {
        "argocd/apps.yaml": stream(...Object.keys(envs).map((env) => application(`web-${env}`, { env }))),
        ...Object.fromEntries(Object.entries(envs).map(([env, tag]) => [`apps/web-${env}/all.yaml`, stream(web(tag))])),
      },
      { "apps/web-production/all.yaml": stream(web("1.8.3")) },
    );
    expect(markdown).toContain("| `1.7.2` | `1.8.3` (`staging` runs a later one) |");
  });

  test("an image that moves to another registry shows both names", async () => {
    const at = (image) => [deployment("web", { container: { image } })];
    expect((await reviewObjects(at("old.example.com/web:1.9"), at("new.example.com/web:2.0"))).markdown).toContain(
      "| `old.example.com/web:1.9` | `new.example.com/web:2.0` **major** |",
    );
  });

  test("with an Argo CD for each environment, the previous version and a new Application's original are found", async () => {
    const tags = { eudev: "1.9.0", euint: "1.2.0", usint: "1.3.0", usprod: "1.1.0" };
    const apps = (name, ...more) => stream(application("web", { path: `web/${name}` }), ...more);
    const mail = application("mail");
    const { markdown, plan, run } = await review(
      {
        ...Object.fromEntries(Object.keys(tags).map((name) => [`${name}/apps.yaml`, apps(name)])),
        ...Object.fromEntries(Object.entries(tags).map(([name, tag]) => [`web/${name}/all.yaml`, stream(web(tag))])),
        "eudev/apps.yaml": apps("eudev", mail),
        "apps/mail/all.yaml": stream(configMap("mail", {})),
      },
      { "web/usprod/all.yaml": stream(web("1.4.0")), "usprod/apps.yaml": apps("usprod", mail) },
      { instances: Object.keys(tags).map((name) => ({ name, roots: [{ path: name }] })) },
    );
    expect(markdown).toContain("| `1.1.0` | `1.4.0` (`usint` runs `1.3.0`) |");
    expect(markdown).toContain("`mail` in `usprod`: the same as in `eudev`\n");
    const cacheDir = temporaryFolder();
    await run({ cacheDir });
    expect((await run({ cacheDir })).applications).toEqual(plan.applications);
  });

  test("notes of the releases in between are shown, also for a downloaded dependency, and are kept for a run offline", async () => {
    const notes = {
      "1.0.0": "- Old news",
      "1.1.0": "- Faster boarding\n- 'chore: tidy up'",
      "2.0.0": "- 'feat!: :boom: Tickets are required'",
      "2.0.1": "- Faster boarding",
      "2.1.0": "",
      "3.0.0": "- Not yet",
    };
    const ferry = Object.entries(notes).map(([version, changes]) => ({
      version,
      urls: [`ferry-${version}.tgz`],
      annotations: { "artifacthub.io/changes": changes },
    }));
    const { url } = await serve(
      files({
        ...chartRepository("ferry", Object.keys(notes)),
        "/index.yaml": JSON.stringify({ apiVersion: "v1", entries: { ferry } }),
      }),
    );
    const umbrella = (version) =>
      JSON.stringify({
        apiVersion: "v2",
        name: "shop",
        version: "1.0.0",
        dependencies: [{ name: "ferry", version, repository: url }],
      });
    const { run } = await review(
      { "argocd/apps.yaml": stream(application("shop")), "apps/shop/Chart.yaml": umbrella("1.0.0") },
      { "apps/shop/Chart.yaml": umbrella("2.1.0") },
    );
    const cacheDir = temporaryFolder();
    for (const offline of [false, true]) {
      expect(renderMarkdown(await run({ offline, cacheDir })).match(/^- `ferry .*/gm)).toEqual([
        "- `ferry 2.0.0`: `feat!`: Tickets are required",
        "- `ferry 1.1.0`: Faster boarding",
        "- `ferry 1.1.0`: chore: tidy up",
      ]);
    }
  });

  test("a downgrade, what staging runs, and the requests", async () => {
    const envs = { dev: "1.9.0", staging: "1.8.3", production: "1.7.2" };
    const resources = { requests: { cpu: "250m" }, limits: { memory: "3Gi" } };
    const at = (tag, replicas, storage) =>
      stream(web(tag, { replicas, container: { image: `web:${tag}`, resources } }), claim("data", storage));
    const { markdown } = await review(
      {
        "argocd/apps.yaml": stream(...Object.keys(envs).map((env) => application(`web-${env}`, { env }))),
        ...Object.fromEntries(
          Object.entries(envs).map(([env, tag]) => [`apps/web-${env}/all.yaml`, at(tag, 2, "1Gi")]),
        ),
      },
      { "apps/web-production/all.yaml": at("1.2.7", 6, "5Gi") },
    );
    expect(markdown).toContain("| `1.7.2` | `1.2.7` **downgrade** (`staging` runs `1.8.3`) |");
    expect(markdown).toContain(
      "**Requests** in `production`: CPU 500m → 1.5 (+1), memory 6Gi → 18Gi (+12Gi), storage 1Gi → 5Gi (+4Gi)",
    );
  });

  test.each([
    ["1.10.0", "1.9.0", true],
    ["v2.0.0", "2.0.0-rc.1", true],
    ["v93", "v92", true],
    ["16-alpine", "15-alpine", true],
    ["1.9.0", "1.10.0", false],
    ["2.0.0-rc.1", "2.0.0", false],
    ["9a2b3c4", "1b3c4d5", false],
    ["9876543", "1234567", false],
  ])("%s to %s is a downgrade: %s", (from, to, expected) => {
    expect(isDowngrade({ type: "image", name: "web", from, to })).toBe(expected);
  });

  test("only pods that read an edited key at start, and do not restart, are named", async () => {
    const envFrom = [{ configMapRef: { name: "settings" } }];
    const keyed = (key) => ({ env: [{ name: "A", valueFrom: { configMapKeyRef: { name: "settings", key } } }] });
    const mounting = (name, mount) => {
      const workload = deployment(name, { container: { volumeMounts: [{ name: "v", mountPath: "/v", ...mount }] } });
      Object.assign(workload.spec.template.spec, { volumes: [{ name: "v", configMap: { name: "settings" } }] });
      return workload;
    };
    const at = (mode) => [
      configMap("settings", { mode, other: "1" }),
      deployment("all", { container: { envFrom } }),
      deployment("other-key", { container: keyed("other") }),
      deployment("restarted", { container: { envFrom }, pod: { annotations: { mode } } }),
      deployment("reloaded", {
        container: { envFrom },
        metadata: { annotations: { "reloader.stakater.com/auto": "true" } },
      }),
      mounting("folder", {}),
      mounting("file", { subPath: "mode" }),
    ];
    expect((await reviewObjects(at("calm"), at("storm"))).markdown).toContain(
      "**No pod restarts:** `ConfigMap/settings` is read only at start by `Deployment/all` and `Deployment/file`\n",
    );
  });

  test("a new site is the same as an old one, except where it differs", async () => {
    const site = (name) =>
      stream(web("1", { replicas: name === "rome" ? 5 : 2 }), role("get"), configMap("site", { name }));
    const { markdown } = await review(
      { "argocd/set.yaml": stream(set(["oslo"])), "apps/web/all.yaml": site("oslo") },
      { "argocd/set.yaml": stream(set(["oslo", "rome"])) },
    );
    expect(markdown).toContain("`web-rome` in `production`: the same as `web-oslo`\n");
    expect(markdown).not.toContain("Role/reader");

    const app = (env) => application(`web-${env}`, { env });
    const differing = await review(
      { "argocd/apps.yaml": stream(app("oslo")), "apps/web-oslo/all.yaml": site("oslo") },
      { "argocd/apps.yaml": stream(app("oslo"), app("rome")), "apps/web-rome/all.yaml": site("rome") },
    );
    expect(differing.markdown).toContain("the same as `web-oslo`, except `Deployment/web` at `spec`\n");
  });
});

test("the comment says what the latest push changed, and still does after a second run", async () => {
  const names = ["api", "db", "web"];
  const base = {
    "argocd/apps.yaml": stream(...names.map((name) => application(name))),
    ...Object.fromEntries(names.map((name) => [`apps/${name}/all.yaml`, stream(web("1"), claim("data"))])),
  };
  const edited = (tag) => stream(web(tag), claim("data"));
  const first = await review(base, { "apps/web/all.yaml": edited("2"), "apps/db/all.yaml": stream(web("1")) });
  const second = await review(base, { "apps/web/all.yaml": edited("3"), "apps/api/all.yaml": edited("2") });
  const comment = ({ plan }, head, previousComment) => renderMarkdown({ ...plan, head }, { previousComment });

  const opening = comment(first, "aaaaaaa", "");
  expect(opening).not.toContain("Since");
  const next = comment(second, "bbbbbbb", opening);
  expect(next).toContain(
    "**Since the last push** (`aaaaaaa`): 1 finding went away; the change now reaches `api`; the diff is different for `web`; the change no longer reaches `db`.",
  );
  expect(comment(second, "bbbbbbb", next)).toBe(next);
  expect(comment(second, "ccccccc", next.replaceAll("\n", "\r\n"))).toContain("the diffs and findings are the same");
  expect(comment(second, "ccccccc", "<!-- wetdiff-plan @team,x,, -->")).not.toContain("Since");
});
