import { expect, test } from "vitest";
import {
  application,
  claim,
  config,
  configMap,
  deployment,
  FINALIZER,
  findingsOf,
  IN_CLUSTER,
  like,
  object,
  options,
  set,
  yaml,
} from "../fleet.ts";

const check = findingsOf("application-deleted");
const cascading = { finalizers: [FINALIZER] };
const workloads = {
  "apps/cart/all.yaml": yaml(configMap("cart"), deployment("cart"), claim("orders")),
  "apps/web/all.yaml": yaml(configMap("web")),
};
const withWeb = { ...workloads, "argocd/web.yaml": yaml(application("web")) };
const parent = (name: string, spec = {}, metadata = {}) =>
  application(name, { destination: { server: IN_CLUSTER, namespace: "argocd" }, ...spec }, metadata);

test("lists the victims, the stateful ones first, and leaves out what Argo CD spares", async () => {
  const spared = yaml(
    configMap("kept", {}, { annotations: { "helm.sh/resource-policy": "keep" } }),
    configMap("pinned", {}, options("Delete=false")),
  );
  const base = {
    ...withWeb,
    "apps/cart/spared.yaml": spared,
    "argocd/cart.yaml": yaml(application("cart", {}, cascading)),
  };
  expect(await check(base, { "argocd/cart.yaml": null })).toEqual(
    like(
      /^error cart: .* 3 objects: PersistentVolumeClaim shop\/orders, Deployment shop\/cart and ConfigMap shop\/cart\./,
    ),
  );
});

test.each([
  [
    "Prune=false on an object",
    { "apps/cart/all.yaml": yaml(claim("orders", options("Prune=false"))) },
    /Prune=false does not stop a cascading/,
  ],
  [
    "prune: false",
    { "argocd/cart.yaml": yaml(application("cart", { syncPolicy: { automated: { prune: false } } }, cascading)) },
    /prune: false does not stop/,
  ],
  [
    "Delete=false on the Application",
    { "argocd/cart.yaml": yaml(application("cart", {}, { ...cascading, ...options("Delete=false") })) },
    /Delete=false does not stop a prune/,
  ],
])("names %s as protection in the wrong place", async (_name, files, hint) => {
  const base = { ...withWeb, "argocd/cart.yaml": yaml(application("cart", {}, cascading)), ...files };
  expect(await check(base, { "argocd/cart.yaml": null })).toEqual(like(new RegExp(`^error cart: .*${hint.source}`)));
});

test.each([
  ["Delete=false", /protected/],
  ["Delete=confirm", /waits for a confirmation/],
])("only warns when the Application's own sync options say %s", async (option, message) => {
  const base = {
    ...withWeb,
    "argocd/cart.yaml": yaml(application("cart", { syncPolicy: { syncOptions: [option] } }, cascading)),
  };
  expect(await check(base, { "argocd/cart.yaml": null })).toEqual(
    like(new RegExp(`^warning cart: .*${message.source}`)),
  );
});

test("calls it a rename when a new Application renders the same objects", async () => {
  const renamed = { ...application("cart", {}, cascading), metadata: { name: "basket", namespace: "argocd" } };
  const base = { ...workloads, "argocd/cart.yaml": yaml(application("cart", {}, cascading)) };
  expect(await check(base, { "argocd/cart.yaml": yaml(renamed) })).toEqual(
    like(/^error cart: .*basket will render the same objects, so this is a rename/),
  );
});

test("says what other Applications lose with a Namespace", async () => {
  const base = {
    ...withWeb,
    "apps/cart/all.yaml": yaml(object("v1", "Namespace", "shop")),
    "argocd/cart.yaml": yaml(application("cart", {}, cascading)),
  };
  expect(await check(base, { "argocd/cart.yaml": null })).toEqual(
    like(/Deleting Namespace shop deletes ConfigMap shop\/web, which hits web too/),
  );
});

test("a policy that arrives with the removal is in time, as the set is updated first", async () => {
  const head = { "argocd/set.yaml": yaml(set("all", ["web"], { syncPolicy: { applicationsSync: "create-update" } })) };
  expect(await check({ ...workloads, "argocd/set.yaml": yaml(set("all", ["cart", "web"])) }, head)).toEqual(
    like(/^warning cart: .*forbids deletion/),
  );
});

test("the controller's policy overrides the set's", async () => {
  const policy = { syncPolicy: { applicationsSync: "create-update" } };
  const base = {
    ...workloads,
    ...config({ parameters: { "applicationsetcontroller.policy": "sync" } }),
    "argocd/set.yaml": yaml(set("all", ["cart", "web"], policy)),
  };
  expect(await check(base, { "argocd/set.yaml": yaml(set("all", ["web"], policy)) })).toEqual(
    like(/^error cart: .*overridden by the controller's/),
  );
});

test("a deleted set releases its Applications under a no-delete policy only if it has a finalizer", async () => {
  const held = set("all", ["cart"], { syncPolicy: { applicationsSync: "create-update" }, metadata: cascading });
  expect(await check({ ...withWeb, "argocd/set.yaml": yaml(held) }, { "argocd/set.yaml": null })).toEqual(
    like(/^warning cart: .*releases/),
  );
});

test("warns of a set that goes from some Applications to none", async () => {
  const findings = await check(
    { ...withWeb, "argocd/set.yaml": yaml(set("all", ["cart"])) },
    { "argocd/set.yaml": yaml(set("all", [])) },
  );
  expect(findings).toEqual(like(/^error cart: /, /^warning all: .*from 1 Application to none/));
});

test("renaming a set deletes the Applications that it owns, though the new one makes them again", async () => {
  const findings = await check(
    { ...workloads, "argocd/set.yaml": yaml(set("old", ["cart"])) },
    { "argocd/set.yaml": yaml(set("new", ["cart"])) },
  );
  expect(findings).toEqual(like(/^error cart: .*moves from ApplicationSet old to ApplicationSet new/));
});

test("a move between two parents that both sync is a race", async () => {
  const cart = yaml(application("cart", {}, cascading));
  const base = {
    ...workloads,
    "argocd/parents.yaml": yaml(parent("east"), parent("west")),
    "apps/east/cart.yaml": cart,
    "apps/east/map.yaml": yaml(configMap("east")),
    "apps/west/map.yaml": yaml(configMap("west")),
  };
  expect(await check(base, { "apps/east/cart.yaml": null, "apps/west/cart.yaml": cart })).toEqual(
    like(/^warning cart: .*Unless the new parent syncs first/),
  );
});

test.each([
  [
    "does not prune",
    { syncPolicy: { automated: {} } },
    { "apps/top/map.yaml": yaml(configMap("top")) },
    /does not prune automatically/,
  ],
  ["would be left empty", {}, { "apps/top/README.md": "" }, /renders nothing/],
])("a child stays while its parent %s", async (_name, spec, files, reason) => {
  const base = {
    ...workloads,
    ...files,
    "argocd/top.yaml": yaml(parent("top", spec)),
    "apps/top/cart.yaml": yaml(application("cart", {}, cascading)),
  };
  expect(await check(base, { "apps/top/cart.yaml": null })).toEqual(
    like(new RegExp(`^warning cart: .*${reason.source}`)),
  );
});

test("a parent without a finalizer leaves its children running", async () => {
  const base = {
    ...withWeb,
    "argocd/top.yaml": yaml(parent("top")),
    "apps/top/cart.yaml": yaml(application("cart", {}, cascading)),
  };
  expect(await check(base, { "argocd/top.yaml": null })).toEqual(
    like(/^warning cart: .*does not cascade/, /^warning top: /),
  );
});

test("a set strips the finalizer when the cluster itself is removed", async () => {
  const secret = (name: string) =>
    yaml(
      object("v1", "Secret", name, {
        metadata: { namespace: "argocd", labels: { "argocd.argoproj.io/secret-type": "cluster", edge: "yes" } },
        stringData: { name, server: `https://${name}.example.com` },
      }),
    );
  const perCluster = set("all", [], {
    generators: [{ clusters: { selector: { matchLabels: { edge: "yes" } } } }],
    template: { destination: { server: "{{server}}", namespace: "shop" } },
  });
  const base = {
    ...workloads,
    "argocd/set.yaml": yaml(perCluster),
    "argocd/cart.yaml": secret("cart"),
    "argocd/web.yaml": secret("web"),
  };
  expect(await check(base, { "argocd/cart.yaml": null })).toEqual(like(/^warning cart: .*its cluster is removed/));
});

test("names a preserveResourcesOnDeletion that stands in the template, where it does nothing", async () => {
  const template = { syncPolicy: { preserveResourcesOnDeletion: true } };
  const base = { ...withWeb, "argocd/set.yaml": yaml(set("all", ["cart"], { template })) };
  expect(await check(base, { "argocd/set.yaml": null })).toEqual(
    like(/^error cart: .*preserveResourcesOnDeletion does nothing in the template/),
  );
});

test("an Application that deployed nothing leaves nothing running", async () => {
  const base = {
    ...withWeb,
    "argocd/idle.yaml": yaml(application("idle", {}, cascading)),
    "apps/idle/kustomization.yaml": "resources: []\n",
  };
  expect(await check(base, { "argocd/idle.yaml": null })).toEqual(like(/^warning idle: .*It deployed nothing/));
});
