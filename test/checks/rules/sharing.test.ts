import { describe, expect, test } from "vitest";
import { application, chart, configMap, findingsOf, like, object, options, planOf, set, yaml } from "../fleet.ts";

const fleet = {
  "argocd/apps.yaml": yaml(application("shop"), application("cart")),
  "apps/shop/map.yaml": yaml(configMap("shop")),
  "apps/cart/map.yaml": yaml(configMap("cart")),
};
const [OURS, THEIRS] = ["apps/shop/rates.yaml", "apps/cart/rates.yaml"];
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
