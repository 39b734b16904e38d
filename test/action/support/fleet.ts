import type { Files } from "../../support/files.ts";
import { commit, createRepository, git } from "../../support/repository.ts";
import type { Hub } from "./hub.ts";
import { startHub } from "./server.ts";

export const application = (hub: Pick<Hub, "url">, name: string, path: string, environment = name) => `---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: ${name}
  namespace: argocd
  labels: { env: ${environment} }
  finalizers: [resources-finalizer.argocd.argoproj.io]
spec:
  project: default
  source: { repoURL: "${hub.url}/example/fleet.git", targetRevision: HEAD, path: ${path} }
  destination: { server: "https://kubernetes.default.svc", namespace: ${name} }
  syncPolicy: { automated: { prune: true } }
`;

export const configMap = (name: string, value: string, label = "plain") => `apiVersion: v1
kind: ConfigMap
metadata:
  name: ${name}
  labels:
    note: ${JSON.stringify(label)}
data:
  value: ${JSON.stringify(value)}
`;

export const EDIT = { "production/map.yaml": configMap("map", "second") };

/** The API server refuses a label with a space, here on line 6. */
export const FAULT = { "production/map.yaml": configMap("map", "first", "not valid") };

/** A hub whose main deploys staging and production, and whose branch `change` makes these edits. */
export async function openPullRequest(edits: Files, moreAtBase: (hub: Hub) => Files = () => ({})) {
  const hub = await startHub();
  hub.repository = createRepository({
    "argocd/staging.yaml": application(hub, "staging", "staging"),
    "argocd/production.yaml": application(hub, "production", "production"),
    "staging/map.yaml": configMap("map", "first"),
    "production/map.yaml": configMap("map", "first"),
    ...moreAtBase(hub),
  });
  git(hub.repository, "checkout", "--quiet", "-b", "change");
  commit(hub.repository, edits);
  return hub;
}

/** Someone else's work lands on main. */
export function commitToMain(hub: Pick<Hub, "repository">, edits: Files) {
  git(hub.repository, "checkout", "--quiet", "main");
  commit(hub.repository, edits);
  git(hub.repository, "checkout", "--quiet", "change");
}

/** An Application on another repository of the hub, which only the token can fetch, and which holds this value. */
export function privateApplication(hub: Hub, value: string) {
  hub.otherRepository = createRepository({ "hidden/map.yaml": configMap("map", value) });
  return application(hub, "other", "hidden").replace("fleet.git", "other.git");
}
