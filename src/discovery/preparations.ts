import { settingsMeeting } from "../argocd/needed-settings.ts";
import { ARGO_CD_APIS, builtInApiVersions } from "../kubernetes/api-versions.ts";
import type { Application, Settings } from "../model/argocd.ts";
import type { Target } from "../model/fleet.ts";
import { toJsonText } from "../model/json.ts";
import { remember } from "../model/memo.ts";
import type { Preparation } from "../model/rendering.ts";
import type { RenderRequest } from "../render/renderer.ts";
import type { Knowledge } from "./knowledge.ts";
import type { BuildTrust, Side } from "./side.ts";
import type { InstanceSpec } from "./spec.ts";
import { mayBeHome } from "./target.ts";

export type Prepare = (
  application: Application,
  cluster: Target,
  extra?: Partial<Pick<RenderRequest, "root" | "skippedFiles" | "apiVersions">>,
) => Promise<Preparation>;

/** The keys of argocd-cm that a renderer reads. */
const RENDER_SETTING = /^(kustomize|helm|jsonnet)\./;

const prepared = new WeakMap<Side, Map<string, WeakMap<Application, Map<string, Promise<Preparation>>>>>();
const servedVersions = new Map<string, string[]>();

/** Prepares each Application once for a side, however often the walk is repeated with settings that no renderer reads. */
export function preparer(side: Side, spec: InstanceSpec, knowledge: Knowledge, trust: BuildTrust): Prepare {
  const { repositories } = knowledge;
  const values = Object.entries(knowledge.settings.values).filter(([key]) => RENDER_SETTING.test(key));
  const settings: Settings = { ...knowledge.settings, values: Object.fromEntries(values), parameters: {} };
  // What is assumed comes from the base, whichever side this is.
  const assumed = buildOptionsOf(settingsMeeting(knowledge.inferred?.settings ?? []));
  const own = buildOptionsOf(settings.values);
  const isOwnTrusted = trust === "own" || (assumed.length > 0 && assumed.length === own.length);
  const trustedBuildOptions = async (): Promise<readonly string[]> =>
    isOwnTrusted ? own : (await trust()).buildOptions;
  const circumstances = toJsonText([settings, repositories, isOwnTrusted]);
  const byApplication = remember(
    remember(prepared, side, () => new Map()),
    circumstances,
    () => new WeakMap(),
  ) as WeakMap<Application, Map<string, Promise<Preparation>>>;

  return (application, cluster, { apiVersions: extra = [], ...ofRoot } = {}) => {
    const { id, kubeVersion, known } = cluster;
    const added = [
      ...(known?.apiVersions ?? spec.apiVersions ?? []),
      ...(mayBeHome(cluster) ? ARGO_CD_APIS : []),
      ...(knowledge.parentApis?.[id] ?? []),
      ...extra,
    ];
    const key = [kubeVersion, ...added].join(" ");
    const byCluster = remember(byApplication, application, () => new Map<string, Promise<Preparation>>());
    return remember(byCluster, key, () => {
      const apiVersions = remember(servedVersions, key, () =>
        [...new Set([...builtInApiVersions(kubeVersion), ...added])].sort(),
      );
      const { sources } = side;
      return side.renderer.prepare({
        application,
        settings,
        sources,
        repositories,
        kubeVersion,
        apiVersions,
        trustedBuildOptions,
        ...ofRoot,
      });
    });
  };
}

/** Every kustomize build option that these keys of argocd-cm give, those for one version of kustomize included. */
export function buildOptionsOf(values: Readonly<Record<string, unknown>>): string[] {
  return Object.entries(values)
    .filter(([key]) => key.startsWith("kustomize.buildOptions"))
    .flatMap(([, value]) => String(value).split(/\s+/))
    .filter(Boolean);
}
