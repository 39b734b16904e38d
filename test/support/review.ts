import { planChange } from "../../src/plan/plan-change.ts";
import { renderMarkdown } from "../../src/report/markdown/index.ts";
import { renderText } from "../../src/report/terminal.ts";
import type { Files } from "./files.ts";
import { OFFLINE_RUN } from "./options.ts";
import { createPullRequest, REPO_URL } from "./repository.ts";

/** The plan of a real pull request, with both its reports. Its one root is the folder `argocd`. */
export async function review(base: Files, head: Files, config = {}) {
  const repo = createPullRequest({ ".wetdiff.yaml": rootConfig(config), ...base }, head);
  const run = (options = {}) => planChange({ repo, targetBranch: "main", ...OFFLINE_RUN, ...options });
  const plan = await run();
  return {
    repo,
    run,
    plan,
    markdown: renderMarkdown(plan),
    text: renderText(plan),
    app: (name: string) => plan.applications.find((app) => app.name === name)!,
  };
}

export function rootConfig(config = {}) {
  return JSON.stringify({ instances: [{ name: "main", roots: [{ path: "argocd" }] }], ...config });
}

/** Objects as one YAML stream. */
export function stream(...objects: object[]) {
  return objects.map((object) => `# An object\n${JSON.stringify(object, undefined, 2)}\n`).join("---\n");
}

export function application(name: string, { path = `apps/${name}`, env = "production", source = {}, spec = {} } = {}) {
  return {
    apiVersion: "argoproj.io/v1alpha1",
    kind: "Application",
    metadata: { name, namespace: "argocd", labels: { env } },
    spec: {
      project: "default",
      source: { repoURL: REPO_URL, path, ...source },
      destination: { server: "https://kubernetes.default.svc", namespace: name },
      syncPolicy: { automated: { prune: true } },
      ...spec,
    },
  };
}

export function deployment(name: string, { replicas = 2, container = {}, metadata = {}, pod = {} } = {}) {
  return {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { name, ...metadata },
    spec: {
      replicas,
      selector: { matchLabels: { app: name } },
      template: {
        metadata: { labels: { app: name }, ...pod },
        spec: { containers: [{ name: "main", image: `registry.example.com/${name}:1.0.0`, ...container }] },
      },
    },
  };
}

export function configMap(name: string, data: Record<string, string>, metadata = {}) {
  return { apiVersion: "v1", kind: "ConfigMap", metadata: { name, ...metadata }, data };
}

export function secret(name: string, fields: object, metadata = {}) {
  return { apiVersion: "v1", kind: "Secret", metadata: { name, ...metadata }, ...fields };
}

export function chart(folder: string, templates: Record<string, string>, values: object = {}) {
  return {
    [`${folder}/Chart.yaml`]: "apiVersion: v2\nname: shop\nversion: 1.0.0\n",
    [`${folder}/values.yaml`]: JSON.stringify(values),
    ...Object.fromEntries(Object.entries(templates).map(([name, text]) => [`${folder}/templates/${name}`, text])),
  };
}

/** A pull request that changes the objects of one Application, `web`. */
export function reviewObjects(before: object[], after: object[], { spec = {}, config = {} } = {}) {
  const base = { "argocd/web.yaml": stream(application("web", { spec })), "apps/web/all.yaml": stream(...before) };
  return review(base, { "apps/web/all.yaml": stream(...after) }, config);
}

export function occurrences(text: string, part: string) {
  return text.split(part).length - 1;
}
