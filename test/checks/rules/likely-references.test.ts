import { expect, test } from "vitest";
import type { JsonObject } from "../../../src/support/json.ts";
import { app, shop } from "../../sync/objects.ts";
import { application, chart, configMap, deployment, findingsOf, like, object, service, yaml } from "../fleet.ts";

const check = findingsOf("broken-reference");
const secret = (name: string) => object("v1", "Secret", name, { stringData: { user: "somebody-else" } });
const reading = (...names: string[]) =>
  deployment("web", { container: { envFrom: names.map((name) => ({ secretRef: { name } })) } });

test("blocks a Rollout that loses its Service or its template", async () => {
  const steps = [
    { analysis: { templates: [{ templateName: "errors" }, { templateName: "slow", clusterScope: true }] } },
  ];
  const rollout = object("argoproj.io/v1alpha1", "Rollout", "web", {
    spec: { strategy: { canary: { canaryService: "canary", steps } }, template: { spec: {} } },
  });
  const template = (kind: string, name: string) => object("argoproj.io/v1alpha1", kind, name);
  const needed = [
    service("canary", {}),
    template("AnalysisTemplate", "errors"),
    template("ClusterAnalysisTemplate", "slow"),
  ];
  expect((await check(shop([rollout, ...needed]), shop([rollout]))).sort()).toEqual(
    like(
      /^error .*AnalysisTemplate shop\/errors.*stop rolling out/,
      /^error .*ClusterAnalysisTemplate slow/,
      /^error .*Service shop\/canary/,
    ),
  );
});

test("only warns of a removed Secret that nothing prunes", async () => {
  const manual = { syncPolicy: {} };
  expect(await check(shop([reading("login"), secret("login")], manual), shop([reading("login")], manual))).toEqual(
    like(/^warning .*It stays in the cluster/),
  );
});

const labelled = (app: string, port = "http") =>
  object("v1", "Service", "web", { metadata: { labels: { app } }, spec: { ports: [{ name: port, port: 80 }] } });
const monitor = (app: string, port = "http") =>
  object("monitoring.coreos.com/v1", "ServiceMonitor", "web", {
    spec: { selector: { matchLabels: { app } }, endpoints: [{ port }] },
  });

test.each([
  ["its Service's label changes", [labelled("store"), monitor("web")], [/^warning shop: .*now selects nothing/]],
  ["its selector changes", [labelled("web"), monitor("store")], [/now selects nothing/]],
  ["the port is renamed", [labelled("web", "metrics"), monitor("web")], [/the port http, which Service shop\/web/]],
  ["both change", [labelled("store", "metrics"), monitor("store", "metrics")], []],
])("a monitor, when %s", async (_name, after, expected) => {
  expect(await check(shop([labelled("web"), monitor("web")]), shop(after))).toEqual(like(...expected));
});

test("finds the monitor of another Application", async () => {
  const base = { ...shop([labelled("web")]), ...app("metrics", [monitor("web")]) };
  expect(await check(base, shop([labelled("store")]))).toEqual(like(/^warning metrics: .*now selects nothing/));
});

test.each([false, true])("warns of a new reference that is a near miss, with --all %s", async (all) => {
  const own = [secret("database"), secret("shard-1")];
  const base = { ...shop([reading(), ...own]), ...app("keys", [secret("payment-keys"), secret("databases")]) };
  const head = shop([reading("databsae", "paymnt-keys", "databases", "shard-2", "made-elsewhere"), ...own]);
  expect((await check(base, head, { all })).sort()).toEqual(
    like(/^warning .*databsae.*Did you mean database\?/, /^warning .*Did you mean payment-keys\?/),
  );
});

test("warns of a ServiceAccount that the chart's values switch off, unless they name one", async () => {
  const name = '{{ .Values.name | default (printf "%s-runner" .Release.Name) }}';
  const pod = yaml(deployment("web", { pod: { serviceAccountName: "NAME" } })).replace("NAME", name);
  const account = `{{ if .Values.create }}\napiVersion: v1\nkind: ServiceAccount\nmetadata:\n  name: ${name}\n{{ end }}\n`;
  const added = (values: string) => ({
    "argocd/cart.yaml": yaml(application("cart")),
    ...chart("cart", pod),
    "apps/cart/templates/account.yaml": account,
    "apps/cart/values.yaml": values,
  });
  expect(await check(shop(), added("create: false"))).toEqual(
    like(/^warning cart: .*cart-runner.*switch off .*account.yaml/),
  );
  expect(await check(shop(), added("create: false\nname: existing"))).toEqual([]);
});

test("warns of a $(VAR) that Kubernetes will not expand", async () => {
  const env = [
    { name: "REDIS_URL", value: "$(LATER)" },
    { name: "LATER", value: "$(REDUS_URL) $(REDIS_URL) $$(ESCAPED)" },
  ];
  const container: JsonObject = { env, args: ["$(LATER) $(date) $(DB_SERVICE_HOST)"] };
  const other = deployment("other", { container: { args: ["$(ANY)"], envFrom: [{ secretRef: { name: "a" } }] } });
  expect((await check(shop([deployment("web")]), shop([deployment("web", { container }), other]))).sort()).toEqual(
    like(/\$\(LATER\).*only later/, /\$\(REDUS_URL\).*Did you mean REDIS_URL/),
  );
});

test("warns of a template key or a script's variable that nothing defines", async () => {
  const objects = (key: string, variable: string) =>
    shop([
      object("external-secrets.io/v1", "ExternalSecret", "db", {
        spec: {
          data: [{ secretKey: "password", remoteRef: { key: "db" } }],
          target: { template: { data: { DATABASE_URL: `db.example.com/{{ .${key} | replace " .x" "" }}` } } },
        },
      }),
      configMap("script", { run: `connect \${${variable}} $OTHER_NAME` }),
    ]);
  const good = objects("password", "DATABASE_URL");
  expect(await check(shop(), good)).toEqual([]);
  expect((await check(good, objects("pasword", "DATABSE_URL"))).sort()).toEqual(
    like(/DATABSE_URL.*Did you mean DATABASE_URL/, /reads .pasword.*Did you mean password/),
  );
});

test("warns of an ExternalSecret that takes over an empty Secret of git", async () => {
  const empty = object("v1", "Secret", "keys");
  const maker = object("external-secrets.io/v1", "ExternalSecret", "keys");
  expect(await findingsOf("shared-resource")(shop([empty]), shop([empty, maker]))).toEqual(
    like(/^warning .*writes it too/),
  );
});

test("warns of a key that an ExternalSecret does not write, and of a store that is a near miss", async () => {
  const store = object("external-secrets.io/v1", "ClusterSecretStore", "central");
  const maker = (name: string, secretKey: string) =>
    object("external-secrets.io/v1", "ExternalSecret", "db", {
      spec: { secretStoreRef: { kind: "ClusterSecretStore", name }, data: [{ secretKey, remoteRef: { key: "db" } }] },
    });
  const env = [{ name: "WORD", valueFrom: { secretKeyRef: { name: "db", key: "password" } } }];
  const user = deployment("web", { container: { env } });
  const good = shop([store, maker("central", "password"), user]);
  const bad = shop([store, maker("centrl", "pasword"), user]);
  const expected = like(/^warning .*needs the key password/, /^warning .*ClusterSecretStore centrl/);
  expect(await check(shop([store]), good)).toEqual([]);
  expect((await check(shop([store]), bad)).sort()).toEqual(expected);
  expect((await check(good, bad)).sort()).toEqual(expected);
});

test("warns of a new selector, host or name that just misses its Application's own", async () => {
  const cache = deployment("shop-cache", { labels: { role: "cache" } });
  const policy = (name: string, matchLabels: JsonObject) =>
    object("networking.k8s.io/v1", "NetworkPolicy", name, { spec: { podSelector: { matchLabels } } });
  const own = [cache, service("shop-cache", { app: "shop-cache" }), secret("login-14681c")];
  const head = shop([
    ...own,
    service("short", { app: "shop", role: "cache" }),
    service("of-an-operator", { app: "shop" }),
    policy("slip", { apps: "shop-cache" }),
    policy("others", { app: "cart" }),
    configMap("hosts", {
      slips: "redis://user:word@shop-cahce:6379/0 shop-cach.shop.svc.cluster.local",
      others:
        "redis://shop-cache.shop:6379 http://shop-caches.example.com http://shop-cach.other http://made-elsewhere",
    }),
    reading("login"),
  ]);
  expect((await check(shop(own), head)).sort()).toEqual(
    like(
      /^warning .*Service shop\/shop-cach, .*Did you mean shop-cache/,
      /^warning .*Service shop\/shop-cahce/,
      /^warning .*Secret shop\/login, .*Did you mean login-14681c/,
      /^warning .*shop\/slip selects no pods: it asks for apps=shop-cache/,
      /^warning .*shop\/short selects no pods.* have app=shop-cache/,
    ),
  );
});

test("warns of a workflow's misspelt parameter, and of a template in a shell's syntax", async () => {
  const objects = (parameter: string, template: string) =>
    shop([
      object("argoproj.io/v1alpha1", "WorkflowTemplate", "deploy", {
        spec: {
          arguments: { parameters: [{ name: "environment" }] },
          templates: [{ script: { source: `{{workflow.parameters.${parameter}}} {{workflow.parameters.given}}` } }],
        },
      }),
      object("external-secrets.io/v1", "ExternalSecret", "db", {
        spec: { data: [{ secretKey: "TOKEN" }], target: { template: { data: { run: `${template} \${HOME}` } } } },
      }),
    ]);
  const good = objects("environment", "{{ .TOKEN }}");
  expect(await check(shop(), good)).toEqual([]);
  expect((await check(good, objects("enviroment", "${TOKEN}"))).sort()).toEqual(
    like(/Write \{\{ .TOKEN/, /enviroment.*Did you mean environment/),
  );
});
