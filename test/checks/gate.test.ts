import { expect, test } from "vitest";
import { allowancesIn } from "../../src/checks/allowances.ts";
import { application, config, configMap, FINALIZER, planOf, yaml } from "./fleet.ts";

const app = (name: string, env: string) => yaml(application(name, {}, { finalizers: [FINALIZER], labels: { env } }));
const fleet = {
  "argocd/cart.yaml": app("cart", "production"),
  "argocd/demo.yaml": app("demo", "sandbox"),
  "argocd/web.yaml": app("web", "production"),
  ...Object.fromEntries(["cart", "demo", "web"].map((name) => [`apps/${name}/map.yaml`, yaml(configMap(name))])),
};
const deleteCart = { "argocd/cart.yaml": null };
const allow = allowancesIn("wetdiff-allow: application-deleted cart");

test("prints the narrowest line, which accepts that finding alone and leaves it listed", async () => {
  const head = { ...deleteCart, "argocd/demo.yaml": null };
  const [blocked] = (await planOf(fleet, head)).findings;
  expect(blocked?.allowLine).toBe("wetdiff-allow: application-deleted cart");
  const plan = await planOf(fleet, head, { allow: allowancesIn(blocked?.allowLine ?? "") });
  expect(plan.verdict).toBe("blocked");
  expect(plan.findings).toMatchObject([
    { application: "demo", blocking: true },
    { application: "cart", blocking: false, allowed: "wetdiff-allow: application-deleted cart" },
  ]);
});

test("names the instance in that line when there are several", async () => {
  const instances = ["argocd", "staging"].map((path) => ({ name: path, roots: [{ path }] }));
  const { findings } = await planOf(
    { ...fleet, ...config({ instances }), "staging/cart.yaml": app("cart", "staging") },
    deleteCart,
  );
  expect(findings).toMatchObject([{ allowLine: "wetdiff-allow: application-deleted argocd/cart" }]);
});

test("the first scope that matches sets the severity", async () => {
  const rules = {
    "application-deleted": [
      { severity: "off", applications: ["main/web"] },
      { severity: "warning", environments: ["sand*"] },
    ],
  };
  const head = {
    ...deleteCart,
    "argocd/demo.yaml": null,
    "argocd/web.yaml": yaml(application("web", {}, { name: "site" })),
  };
  const { findings } = await planOf({ ...fleet, ...config({ rules }) }, head);
  expect(findings.map(({ application: name, severity }) => `${name} ${severity}`)).toEqual([
    "cart error",
    "demo warning",
  ]);
});

test("a label can accept in place of the line, for its rules only", async () => {
  const base = (rule: string) => ({
    ...fleet,
    ...config({ labels: [{ name: "Deletion OK", effect: "accepts", rules: [rule] }] }),
  });
  const accepted = await planOf(base("application-deleted"), deleteCart, { labels: ["deletion ok"] });
  expect(accepted).toMatchObject({ verdict: "passed", findings: [{ allowed: "label Deletion OK" }] });
  expect((await planOf(base("application-deleted"), deleteCart, { labels: ["other"] })).verdict).toBe("blocked");
  expect((await planOf(base("destructive-prune"), deleteCart, { labels: ["deletion ok"] })).verdict).toBe("blocked");
});

test("a required label and the line are each useless alone", async () => {
  const base = {
    ...fleet,
    ...config({ labels: [{ name: "approved", effect: "required", environments: ["production"] }] }),
  };
  const lineOnly = await planOf(base, deleteCart, { allow });
  expect(lineOnly).toMatchObject({
    verdict: "blocked",
    findings: [{ message: expect.stringContaining('takes the label "approved"') }],
  });
  expect((await planOf(base, deleteCart, { labels: ["approved"] })).verdict).toBe("blocked");
  expect((await planOf(base, deleteCart, { allow, labels: ["approved"] })).verdict).toBe("passed");
});

test("a change cannot grant itself a label", async () => {
  const head = { ...deleteCart, ...config({ labels: [{ name: "mine", effect: "accepts" }] }) };
  expect((await planOf(fleet, head, { labels: ["mine"] })).verdict).toBe("blocked");
});

test("the config cannot turn off findings about itself", async () => {
  await expect(planOf({ ...fleet, ...config({ rules: { config: "off" } }) }, deleteCart)).rejects.toThrow(/rules/);
});
