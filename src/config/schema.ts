import * as z from "zod/mini";
import { gateKeys } from "./gate.ts";
import { GeneratorFixture } from "./generators.ts";
import { IgnoreRule } from "./ignore.ts";
import { Plugin } from "./plugins.ts";

function key<T extends z.ZodMiniType>(type: T, description: string): z.ZodMiniOptional<T> {
  return z.optional(type).check(z.describe(description));
}

const Globs = z.array(z.string());
const Strings = z.record(z.string(), z.string());
const Options = z.record(z.string(), z.unknown());
const SettingValues = z.record(z.string(), z.union([z.string(), z.boolean(), z.number()]));

const kubernetesKeys = {
  kubeVersion: key(
    z.string().check(z.regex(/^v?1\.\d+(\.\d+)?([-+].*)?$/, 'expected a quoted version such as "1.34"')),
    "The Kubernetes version, for Helm and for validation. Default: the newest that the Argo CD version supports.",
  ),
  apiVersions: key(Globs, "API versions that the cluster serves besides the built-in ones and those of CRDs in git."),
};

export const ClusterConfig = z.strictObject({
  name: z.string().check(z.describe("The cluster's name in Argo CD.")),
  server: key(z.string(), "Its API server's URL."),
  labels: key(Strings, "The labels of its Secret, which cluster generators select."),
  annotations: key(Strings, "The annotations of its Secret."),
  project: key(z.string(), "The project that it is scoped to."),
  ...kubernetesKeys,
});
export type ClusterConfig = z.infer<typeof ClusterConfig>;

export const RootConfig = z.strictObject({
  repoURL: key(z.string(), "The git or chart repository that holds the root. Default: this repository."),
  path: z._default(z.string(), ".").check(z.describe("A folder of that repository, or one file. Default: its top.")),
  chart: key(z.string(), "The name of a chart in `repoURL`, in place of `path`."),
  targetRevision: key(
    z.string(),
    "The revision that the root follows, or the chart's version. Default: the target branch, or `HEAD` of `repoURL`.",
  ),
  helm: key(Options, "As in an Application's `source`."),
  kustomize: key(Options, "As in an Application's `source`."),
  directory: key(Options, "As in an Application's `source`."),
  plugin: key(Options, "As in an Application's `source`."),
});
export type RootConfig = z.infer<typeof RootConfig>;

/** These stand at the top level as defaults, and in each instance. */
const instanceKeys = {
  argocdVersion: key(
    z.string().check(z.regex(/^v?(2\.14|3\.[0-5])(\.\d+)?$/, 'expected a quoted version from "2.14" to "3.5"')),
    "Picks Argo CD's defaults and its renderers. Default: the version that git installs, else 3.5.",
  ),
  ...kubernetesKeys,
  settings: key(SettingValues, "Keys of `argocd-cm`, over those that git holds."),
  parameters: key(SettingValues, "Keys of `argocd-cmd-params-cm`, over those that git holds."),
  clusters: key(z.array(ClusterConfig), "Added to the cluster Secrets that git holds."),
};

export const InstanceConfig = z.strictObject({
  name: z.string().check(z.describe("What reports call this Argo CD.")),
  namespace: key(z.string(), "The control plane's namespace. Default: `argocd`."),
  roots: z.array(RootConfig).check(z.describe("Where its Applications first come from.")),
  ...instanceKeys,
});
export type InstanceConfig = z.infer<typeof InstanceConfig>;

export const EnvironmentConfig = z.strictObject({
  name: z.string().check(z.describe("The environment's name. The list's order is the promotion order.")),
  applications: key(Globs, "Globs of Application names, bare or as `instance/name`."),
  clusters: key(Globs, "Globs of cluster names or servers."),
  paths: key(Globs, "Globs of source paths and value files."),
  labels: key(Strings, "Labels that the Application or its cluster has."),
});
export type EnvironmentConfig = z.infer<typeof EnvironmentConfig>;

export const Config = z.strictObject({
  version: key(z.literal(1), "The config's format version. Default: 1."),
  ...instanceKeys,
  repoUrls: key(Globs, "Further URLs by which Applications name this repository, such as a fork's upstream."),
  instances: key(z.array(InstanceConfig), "The Argo CD instances. Replaces discovery."),
  environments: key(z.array(EnvironmentConfig), "How reports group Applications. The first that matches wins."),
  generators: key(z.array(GeneratorFixture), "Answers for the generators that would ask a service."),
  exclude: key(
    z.strictObject({
      applications: key(Globs, "Globs of Applications that are neither rendered nor checked."),
      paths: key(Globs, "Globs of paths where discovery does not look."),
    }),
    "What to leave out.",
  ),
  ignore: key(z.array(IgnoreRule), "Changes to fold in reports. Checks still see them."),
  plugins: key(z.array(Plugin), "The config management plugins that may run."),
  showPrivateSources: key(z.boolean(), "In a public repository, show diffs of what took a credential to fetch."),
  ...gateKeys,
});
export type Config = z.infer<typeof Config>;
