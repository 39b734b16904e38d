import type { Files } from "../support/files.ts";
import { REPO_URL } from "../support/repository.ts";

// Parents that build their Applications without writing `kind: Application` beside `apiVersion`.

export interface Child {
  readonly name: string;
  readonly path: string;
}

const SERVER = "https://kubernetes.default.svc";
const FINALIZER = "resources-finalizer.argocd.argoproj.io";

/** All of an Application but its type. */
const body = (name: string, path: string) => `metadata: { name: ${name}, namespace: argocd, finalizers: [${FINALIZER}] }
spec:
  project: default
  source: { repoURL: "${REPO_URL}", path: ${path} }
  destination: { server: "${SERVER}", namespace: ${name} }
`;
const TEMPLATED_BODY = body("{{ .name }}", "{{ .path }}");

function chartOf(folder: string, each: string, values: object, more: Files = {}): Files {
  return {
    [`${folder}/Chart.yaml`]: "apiVersion: v2\nname: parent\nversion: 1.0.0\n",
    [`${folder}/values.yaml`]: JSON.stringify(values, undefined, 2),
    [`${folder}/templates/all.yaml`]: `{{- range .Values.children }}\n---\n${each}\n{{- end }}\n`,
    ...more,
  };
}

function kustomizationOf(folder: string, children: readonly Child[], fields: object): Files {
  const drafts = children.map(({ name, path }) => `apiVersion: argoproj.io/v1alpha1\nkind: Draft\n${body(name, path)}`);
  const type = "apiVersion: v1\nkind: ConfigMap\nmetadata: { name: type }\ndata: { is: Application }\n";
  return {
    [`${folder}/kustomization.yaml`]: JSON.stringify({ resources: ["drafts.yaml"], ...fields }),
    [`${folder}/drafts.yaml`]: [type, ...drafts].join("---\n"),
  };
}

export const PARENTS: Record<string, (folder: string, children: readonly Child[]) => Files> = {
  dict: (folder, children) =>
    chartOf(folder, `{{ dict "apiVersion" "argoproj.io/v1alpha1" "kind" "Application" | toYaml }}\n${TEMPLATED_BODY}`, {
      children,
    }),
  printf: (folder, children) =>
    chartOf(
      folder,
      `apiVersion: {{ printf "%s/%s" "argoproj.io" "v1alpha1" }}\nkind: {{ title "application" }}\n${TEMPLATED_BODY}`,
      { children },
    ),
  values: (folder, children) =>
    chartOf(folder, `apiVersion: {{ $.Values.api }}\nkind: {{ $.Values.type }}\n${TEMPLATED_BODY}`, {
      api: "argoproj.io/v1alpha1",
      type: "Application",
      children,
    }),
  "a template in files/": (folder, children) =>
    chartOf(
      folder,
      '{{ tpl ($.Files.Get "files/child.txt") (merge (dict "Template" $.Template) .) }}',
      { children },
      { [`${folder}/files/child.txt`]: `apiVersion: argoproj.io/v1alpha1\nkind: Application\n${TEMPLATED_BODY}` },
    ),
  "a vendored Jsonnet library": (folder, children) => ({
    [`${folder}/main.jsonnet`]: `local argo = import 'vendor/argo.libsonnet';
[argo.app(child.name, child.path) for child in ${JSON.stringify(children)}]`,
    [`${folder}/vendor/argo.libsonnet`]: `local group = 'argoproj.io';
local typed(type) = { apiVersion: group + '/v1alpha1', kind: type };
{
  app(name, path):: typed('Application') + {
    metadata: { name: name, namespace: 'argocd', finalizers: ['${FINALIZER}'] },
    spec: {
      project: 'default',
      source: { repoURL: '${REPO_URL}', path: path },
      destination: { server: '${SERVER}', namespace: name },
    },
  },
}`,
  }),
  "a kustomize patch": (folder, children) =>
    kustomizationOf(folder, children, {
      patches: [{ target: { kind: "Draft" }, patch: "- { op: replace, path: /kind, value: Application }" }],
    }),
  "a kustomize replacement": (folder, children) =>
    kustomizationOf(folder, children, {
      replacements: [
        {
          source: { kind: "ConfigMap", fieldPath: "data.is" },
          targets: [{ select: { kind: "Draft" }, fieldPaths: ["kind"] }],
        },
      ],
    }),
};

/** No search of its text can tell that it is a parent. */
export function encodedParent(folder: string, children: readonly Child[]): Files {
  const encoded = children.map(({ name, path }) =>
    btoa(`apiVersion: argoproj.io/v1alpha1\nkind: Application\n${body(name, path)}`),
  );
  return chartOf(folder, "{{ b64dec . }}", { children: encoded });
}
