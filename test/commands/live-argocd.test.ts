import fs from "node:fs";
import path from "node:path";
import { describe, expect, it } from "vitest";
import { parse, stringify } from "yaml";
import { kubectlItemsIn } from "../../src/fleet/inventory.ts";
import { wetdiff } from "../support/cli.ts";
import { temporaryFolder, writeFiles } from "../support/files.ts";
import { createRepository, REPO_URL } from "../support/repository.ts";
import { configMap, stream } from "../support/review.ts";

const fixture = (name: string) => fs.readFileSync(path.join(import.meta.dirname, "fixtures", name), "utf8");
const NAMES = [
  "argocd/project.yaml",
  "argocd/cluster.yaml",
  "argocd/set.yaml",
  "argocd/root.yaml",
  "apps/shop/all.yaml",
];
const FILES = Object.fromEntries(NAMES.map((name) => [name, fixture(`exported/${name}`)]));

/** The real export, after `edit` has changed its items. */
function exportWith(edit: (find, items) => void = () => {}) {
  const list = parse(fixture("export.yaml"));
  edit((name) => list.items.find((item) => item.metadata.name === name), list.items);
  return path.join(writeFiles(temporaryFolder(), { "export.yaml": stringify(list) }), "export.yaml");
}

const run = (cwd: string, ...args: string[]) => wetdiff([...args, "--offline"], { cwd });
const read = (cwd: string, file: string) => fs.readFileSync(path.join(cwd, file), "utf8");

describe("verify", () => {
  it("says that all match, for the repository that Argo CD synced", async () => {
    const { code, stdout } = await run(createRepository(FILES), "verify", exportWith());
    expect([code, stdout]).toEqual([0, "2 of 2 Applications match your Argo CD.\n"]);
  });

  it("reads an export in JSON that escapes all but ASCII", () => {
    const text = JSON.stringify(parse(fixture("export.yaml"))).replaceAll('"env":"prod"', '"env":"\\ud83d\\ude80"');
    expect(kubectlItemsIn(text, "export.json").map((item) => item.metadata.labels?.env)).toContain("🚀");
  });

  it("names the fields and objects that differ, and no value", async () => {
    const cwd = createRepository({ ...FILES, "apps/shop/more.yaml": stream(configMap("more", {})) });
    const file = exportWith((find) => {
      find("shop-t-edge").spec.source.helm = { valuesObject: { password: "C0rrect-horse-88" } };
      find("shop-t-edge").status.resources.push({ kind: "Service", name: "gone", namespace: "t-shop" });
      find("shop-t-edge").status.resources.push({ kind: "Service", name: "old", requiresPruning: true });
    });
    const { code, json, stdout } = await run(cwd, "verify", file, "--format", "json");
    expect([code, json.applications[0]]).toMatchObject([
      1,
      {
        status: "differs",
        fields: ["spec.source.helm"],
        missingObjects: ["Service/gone"],
        extraObjects: ["ConfigMap/more"],
      },
    ]);
    expect(stdout).not.toContain("C0rrect");
    expect(json.notes).toEqual([expect.stringContaining("Pass --ref")]);
  });

  it("refuses a file that is no export, and gives the command", async () => {
    const cwd = createRepository(FILES);
    const { code, stderr } = await run(cwd, "verify", "apps/shop/all.yaml");
    expect([code, stderr]).toEqual([
      2,
      expect.stringMatching(/apps\/shop\/all.yaml holds no Application.*kubectl get/),
    ]);
  });
});

describe("init --from", () => {
  it("adds the clusters, settings and version that git lacks, and no credential", async () => {
    const { "argocd/cluster.yaml": _, ...rest } = FILES;
    const cwd = createRepository(rest);
    const file = exportWith((find) => {
      const root = find("t-root").status;
      root.resources = root.resources.filter(({ kind }) => kind !== "Secret");
      find("argocd-cm").metadata.labels["app.kubernetes.io/version"] = "v3.4.2";
      find("argocd-cm").data = {
        "kustomize.buildOptions": "--enable-helm",
        "oidc.config": "clientSecret: Tr0ub4dor-77",
      };
      find("t-cluster").data.config = btoa('{"bearerToken":"C0rrect-horse-88"}');
    });
    expect((await run(cwd, "verify", file)).stdout).toMatch(/^1 of 2[^]*init --from[^]*shop-t-edge/);
    expect((await run(cwd, "init", "--from", file)).code).toBe(0);
    expect(parse(read(cwd, ".wetdiff.yaml")).instances).toMatchObject([
      {
        argocdVersion: expect.stringMatching(/^3\.4/),
        settings: { "kustomize.buildOptions": "--enable-helm" },
        clusters: [{ name: "t-edge", labels: { env: "prod" } }],
      },
    ]);
    expect(read(cwd, ".wetdiff.yaml")).not.toMatch(/Tr0ub4dor|C0rrect|oidc/);
    expect((await run(cwd, "verify", file)).stdout).toBe("2 of 2 Applications match your Argo CD.\n");
  });

  it("makes a root of a chart that Terraform installs, with its values", async () => {
    const set = FILES["argocd/set.yaml"].replace(/'?\{\{(\w+)\}\}'?/g, (_, name) =>
      name === "name" ? '{{ "{{name}}" }}' : `'{{ "{{server}}" }}'`,
    );
    const cwd = createRepository({
      "boot/Chart.yaml": "apiVersion: v2\nname: boot\nversion: 1.0.0\n",
      "boot/templates/set.yaml": set.replace("t-shop", '{{ required "a namespace" .Values.namespace }}'),
      "apps/shop/all.yaml": FILES["apps/shop/all.yaml"],
    });
    const file = exportWith((find) => {
      const root = find("t-root");
      const valuesObject = { namespace: "t-shop", database: { password: "C0rrect-horse-88" } };
      root.spec.source = { repoURL: REPO_URL, path: "boot", targetRevision: "HEAD", helm: { valuesObject } };
      root.status.resources = root.status.resources.filter(({ kind }) => kind === "ApplicationSet");
    });
    expect((await run(cwd, "init", "--from", file)).code).toBe(0);
    expect(parse(read(cwd, ".wetdiff.yaml")).instances[0].roots).toEqual([
      { path: "boot", helm: { valuesObject: { namespace: "t-shop", database: { password: "(hidden)" } } } },
      { path: ".wetdiff/outside-git.yaml" },
    ]);
    expect(read(cwd, ".wetdiff/outside-git.yaml")).toMatch(/kind: AppProject[^]*name: t-team/);
    expect((await run(cwd, "verify", file)).stdout).toBe("2 of 2 Applications match your Argo CD.\n");
  });

  it("serves a repository that holds manifests only", async () => {
    const cwd = createRepository({ "apps/shop/all.yaml": FILES["apps/shop/all.yaml"] });
    const file = exportWith((find, items) => items.splice(items.indexOf(find("t-root")), 1));
    expect((await run(cwd, "init", "--from", file)).code).toBe(0);
    expect(read(cwd, ".wetdiff/outside-git.yaml")).not.toMatch(/status:|uid:|last-applied/);
    expect((await run(cwd, "verify", file)).stdout).toBe("1 of 1 Application matches your Argo CD.\n");
  });
});
