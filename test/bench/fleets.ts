import * as fc from "fast-check";
import { stringify } from "yaml";
import type { Files } from "../support/files.ts";
import { REPO_URL } from "../support/repository.ts";

/** A repository's files, and a pull request that changes one Application. */
export interface Generated {
  base: Files;
  edit: Files;
}

const ENVIRONMENTS = ["development", "testing", "staging", "production"];
const SERVICE = fc.record({
  tool: fc.constantFrom(helm, kustomize, jsonnet),
  replicas: fc.integer({ min: 1, max: 9 }),
  patch: fc.nat(99),
});

interface Deployed {
  service: string;
  environment: string;
  replicas: number;
  tag: string;
}

/** Services in four environments, each Application with output of its own. Those that use Helm share one chart. */
export function mixedFleet(size: number, seed: number): Generated {
  const services = fc.sample(SERVICE, { seed, numRuns: Math.ceil(size / ENVIRONMENTS.length), unbiased: true });
  const filesOf = (index: number, minor: number): Files => {
    const number = Math.floor(index / ENVIRONMENTS.length);
    const [{ tool, replicas, patch }, environment] = [services[number], ENVIRONMENTS[index % ENVIRONMENTS.length]];
    const service = `service-${number}`;
    // The first three use a renderer each, so that the smallest fleet is mixed and the edit is always Helm's.
    const render = [helm, kustomize, jsonnet][number] ?? tool;
    const { source, files } = render({ service, environment, replicas, tag: `1.${minor}.${patch}` });
    const name = `${service}-${environment}`;
    return {
      ...files,
      [`argocd/${service}/${environment}.yaml`]: argoObject("Application", application(name, environment, source)),
    };
  };
  const all = Array.from({ length: size }, (_, index) => Object.entries(filesOf(index, 0)));
  return { base: Object.fromEntries(all.flat()), edit: filesOf(0, 1) };
}

/** One ApplicationSet, whose list has this many elements. */
export function oneSet(size: number): Generated {
  const set = (firstTag: string) => {
    const elements = Array.from({ length: size }, (_, at) => ({ name: `tenant-${at}`, tag: at ? "1.0.0" : firstTag }));
    const parameters = [{ name: "tag", value: "{{.tag}}" }];
    const template = application("{{.name}}", "production", { path: "chart", helm: { parameters } });
    const spec = { goTemplate: true, generators: [{ list: { elements } }], template };
    return {
      "argocd/set.yaml": argoObject("ApplicationSet", { metadata: { name: "tenants", namespace: "argocd" }, spec }),
    };
  };
  return { base: { ...chart(), ...set("1.0.0") }, edit: set("1.1.0") };
}

/** One Application, whose chart renders this many megabytes as ConfigMaps of about 50 kB. */
export function oneLarge(megabytes: number): Generated {
  const base: Files = {
    ...chart(),
    "argocd/large.yaml": argoObject("Application", application("large", "production", { path: "chart" })),
  };
  for (let map = 0; map < megabytes * 20; map++) {
    const data = Array.from(
      { length: 1000 },
      (_, key) => `  key-${key}: value ${map} of a setting that is rather long\n`,
    );
    base[`chart/templates/map-${map}.yaml`] =
      `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: map-${map}\ndata:\n${data.join("")}`;
  }
  return { base, edit: { "chart/values.yaml": "replicas: 1\ntag: 1.1.0\n" } };
}

/** Release 1.MINOR.0 of an operator's chart, with this many megabytes of CRDs. Each release rewords some of their fields. */
export function largeChart(megabytes: number, minor: number): Files {
  const files: Files = {
    "Chart.yaml": `apiVersion: v2\nname: operator\nversion: 1.${minor}.0\n`,
    "templates/secret.yaml":
      "apiVersion: v1\nkind: Secret\nmetadata:\n  name: {{ .Release.Name }}\nstringData:\n  password: {{ sha1sum .Release.Name }}\n",
  };
  for (let part = 0; part < 20; part++)
    files[`templates/part-${part}.yaml`] = workload(`{{ .Release.Name }}-${part}`, "1", `1.${minor}.0`);
  for (let crd = 0; crd < Math.ceil(megabytes * 4); crd++) {
    const fields = Array.from({ length: 1500 }, (_, field) => {
      const description = `Sets option ${field} of kind ${crd}, as of release ${field % 20 ? 0 : minor}. It takes effect at the next restart.`;
      return [`field${field}`, { type: "string", description }];
    });
    const spec = { type: "object", properties: Object.fromEntries(fields) };
    const schema = { openAPIV3Schema: { type: "object", properties: { spec } } };
    const [group, names] = ["example.com", { kind: `Kind${crd}`, plural: `kind${crd}s` }];
    files[`crds/${crd}.yaml`] = stringify({
      apiVersion: "apiextensions.k8s.io/v1",
      kind: "CustomResourceDefinition",
      metadata: { name: `${names.plural}.${group}` },
      spec: { group, names, scope: "Namespaced", versions: [{ name: "v1", served: true, storage: true, schema }] },
    });
  }
  return files;
}

function helm({ service, environment, replicas, tag }: Deployed): { source: object; files: Files } {
  const values = `services/${service}/values-${environment}.yaml`;
  return {
    source: { path: "chart", helm: { valueFiles: [`/${values}`] } },
    files: { ...chart(), [values]: `replicas: ${replicas}\ntag: ${tag}\n` },
  };
}

function kustomize({ service, environment, replicas, tag }: Deployed): { source: object; files: Files } {
  const path = `services/${service}/overlays/${environment}`;
  const images = [{ name: `registry.example.com/${service}`, newTag: tag }];
  return {
    source: { path },
    files: {
      [`services/${service}/base/kustomization.yaml`]: "resources: [workload.yaml]\n",
      [`services/${service}/base/workload.yaml`]: workload(service, "1", "1.0.0"),
      [`${path}/kustomization.yaml`]: JSON.stringify({
        resources: ["../../base"],
        images,
        replicas: [{ name: service, count: replicas }],
      }),
    },
  };
}

function jsonnet({ service, environment, replicas, tag }: Deployed): { source: object; files: Files } {
  const path = `services/${service}/${environment}`;
  const library = `function(name, replicas, tag) std.parseYaml(|||\n${workload("%(name)s", "%(replicas)d", "%(tag)s").replace(/^(?=.)/gm, "  ")}||| % { name: name, replicas: replicas, tag: tag })\n`;
  return {
    source: { path, directory: { jsonnet: { libs: ["lib"] } } },
    files: {
      "lib/workload.libsonnet": library,
      [`${path}/main.jsonnet`]: `(import "workload.libsonnet")("${service}", ${replicas}, "${tag}")\n`,
    },
  };
}

function chart(): Files {
  return {
    "chart/Chart.yaml": "apiVersion: v2\nname: service\nversion: 1.0.0\n",
    "chart/values.yaml": "replicas: 1\ntag: 1.0.0\n",
    "chart/templates/workload.yaml": workload("{{ .Release.Name }}", "{{ .Values.replicas }}", "{{ .Values.tag }}"),
  };
}

function workload(name: string, replicas: string, tag: string) {
  return `apiVersion: apps/v1
kind: Deployment
metadata:
  name: ${name}
spec:
  replicas: ${replicas}
  selector:
    matchLabels:
      app: ${name}
  template:
    metadata:
      labels:
        app: ${name}
    spec:
      containers:
        - name: main
          image: registry.example.com/${name}:${tag}
---
apiVersion: v1
kind: Service
metadata:
  name: ${name}
spec:
  selector:
    app: ${name}
  ports:
    - port: 80
`;
}

function application(name: string, env: string, source: object) {
  const destination = { server: "https://kubernetes.default.svc", namespace: name };
  return {
    metadata: { name, namespace: "argocd", labels: { env } },
    spec: { project: "default", source: { repoURL: REPO_URL, ...source }, destination },
  };
}

export function argoObject(kind: string, fields: object) {
  return stringify({ apiVersion: "argoproj.io/v1alpha1", kind, ...fields });
}
