import { describe, expect, test } from "vitest";
import { application, chart, configMap, findingsOf, like, object, options, planOf, set, yaml } from "../fleet.ts";

const fleet = {
  "argocd/apps.yaml": yaml(application("shop"), application("cart")),
  "apps/shop/map.yaml": yaml(configMap("shop")),
  "apps/cart/map.yaml": yaml(configMap("cart")),
};
const [OURS, THEIRS] = ["apps/shop/rates.yaml", "apps/cart/rates.yaml"];
const sentTo = (namespace: string) => ({ destination: { name: "in-cluster", namespace } });
const rates = (vat: string) => yaml(configMap("rates", { vat }));

describe("shared-resource", () => {
  const check = findingsOf("shared-resource");

  test("finds an owner whose template builds the name", async () => {
    const built = chart(
      "cart",
      'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{ printf "%s-%s" .Release.Name "rates" }}\n',
    );
    expect(await check({ ...fleet, ...built }, { [OURS]: yaml(configMap("cart-rates")) })).toEqual(
      like(/^error shop: .*also rendered by cart/),
    );
  });

  test("copies that drift apart are a new error, and ones that differed already an old one", async () => {
    expect(await check({ ...fleet, [OURS]: rates("a"), [THEIRS]: rates("a") }, { [OURS]: rates("b") })).toEqual(
      like(/^error shop: .*differ at data.vat/),
    );
    expect(await check({ ...fleet, [OURS]: rates("c"), [THEIRS]: rates("a") }, { [OURS]: rates("b") })).toEqual(
      like(/^old error shop: /),
    );
  });

  test.each([
    ["the release's name", "{{ .Release.Name }}-rates"],
    ["printf", '{{ printf "%s-%s" .Chart.Name "rates" }}'],
    ["a value", "{{ .Values.map }}"],
  ])("an edit finds a chart, sent to another namespace, that builds the name from %s", async (_, name) => {
    const ours = (vat: string) => chart("shop", yaml(configMap("cart-rates", { vat })));
    const base = {
      "argocd/apps.yaml": yaml(application("shop"), application("cart", sentTo("cart"))),
      ...ours("a"),
      ...chart(
        "cart",
        `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${name}\n  namespace: shop\ndata: {vat: a}`,
      ),
      "apps/cart/values.yaml": name.includes("Values") ? "map: cart-rates # Shared\n" : "",
    };
    expect(await check(base, ours("b"))).toEqual(like(/^error shop: .*also rendered by cart.*differ at data.vat/));
  });

  test("an edit renders no chart that only links to the object's name", async () => {
    const rendered: string[] = [];
    const observer = { task: (stage: string) => (rendered.push(stage), () => {}) };
    const links = chart("cart", yaml(configMap("old-rates", { url: "http://rates" })));
    await planOf({ ...fleet, ...links, [OURS]: rates("a") }, { [OURS]: rates("b") }, { observer });
    expect(rendered).not.toContain("helm");
  });

  test.each([
    ["cert-manager.io", "ClusterIssuer", undefined, true],
    ["karpenter.sh", "NodePool", undefined, true],
    ["example.com", "Tariff", "Cluster", true],
    ["example.com", "ClusterTariff", "Namespaced", false],
    ["cert-manager.io", "Issuer", undefined, false],
    ["cluster.x-k8s.io", "ClusterClass", undefined, false],
  ])("%s %s, with the scope %s in git, is one object across namespaces: %s", async (group, kind, scope, isOne) => {
    const custom = (vat: string) => yaml(object(`${group}/v1`, kind, "main", { spec: { vat } }));
    const crd = object("apiextensions.k8s.io/v1", "CustomResourceDefinition", `tariffs.${group}`, {
      spec: { group, names: { kind, plural: "tariffs" }, scope: scope ?? "", versions: [] },
    });
    const base = {
      "argocd/apps.yaml": yaml(application("shop"), application("cart", sentTo("cart")), application("crds")),
      "apps/crds/crd.yaml": scope ? yaml(crd) : "",
      ...chart("cart", custom("a")),
      [OURS]: custom("a"),
    };
    expect(await check(base, { [OURS]: custom("b") })).toEqual(isOne ? like(/^error shop: /) : []);
  });

  test("only warns of a server-side apply that sets other fields", async () => {
    const partial = yaml(configMap("rates", { duty: "b" }, options("ServerSideApply=true")));
    expect(await check({ ...fleet, [THEIRS]: rates("a") }, { [OURS]: partial })).toEqual(like(/^warning shop: /));
  });

  test("renders no chart that cannot own the new object", async () => {
    const rendered: string[] = [];
    const observer = { task: (stage: string, subject: string) => (rendered.push(`${stage} ${subject}`), () => {}) };
    const base = { ...fleet, ...chart("cart", yaml(configMap("cart"))) };
    await planOf(base, { [OURS]: rates("a") }, { observer });
    expect(rendered.filter((task) => task.startsWith("helm"))).toEqual([]);
    await planOf(base, { [OURS]: yaml(configMap("cart")) }, { observer });
    expect(rendered.filter((task) => task.startsWith("helm"))).not.toEqual([]);
  });
});

test("duplicate-resource only warns of equal copies", async () => {
  const head = { "apps/shop/again.yaml": yaml(configMap("shop", undefined, { namespace: "shop" })) };
  expect(await findingsOf("duplicate-resource")(fleet, head)).toEqual(like(/^warning shop: .*copies are equal/));
});

describe("duplicate-application", () => {
  const check = findingsOf("duplicate-application");

  test("two sets cannot share even an identical Application", async () => {
    const base = { ...fleet, "argocd/apps.yaml": yaml(set("one", ["shop"])) };
    expect(await check(base, { "argocd/more.yaml": yaml(set("two", ["shop"])) })).toEqual(
      like(/^error shop: .*the other fails/),
    );
  });

  test("points at the newcomer, whichever wins", async () => {
    const { findings } = await planOf(fleet, { "argocd/a.yaml": yaml(application("shop", { project: "other" })) });
    expect(findings.filter(({ rule }) => rule === "duplicate-application")).toMatchObject([
      { file: "argocd/a.yaml", new: true },
    ]);
  });

  test("covers projects, and lets an old duplicate be", async () => {
    const project = (description: string) =>
      yaml(object("argoproj.io/v1alpha1", "AppProject", "retail", { spec: { description } }));
    const base = { ...fleet, "argocd/one.yaml": project("one") };
    expect(await check(base, { "argocd/two.yaml": project("two") })).toEqual(
      like(/^error .*Two AppProjects are named retail/),
    );
    expect(await check({ ...base, "argocd/two.yaml": project("two") }, { [OURS]: rates("a") })).toEqual(
      like(/^old error /),
    );
  });
});
