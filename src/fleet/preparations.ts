import { sourcesOf } from "../argocd/application.ts";
import { settingsMeeting } from "../argocd/needed-settings.ts";
import { ARGO_CD_APIS, builtInApiVersions } from "../kubernetes/api-versions.ts";
import type { Application, Settings } from "../model/argocd.ts";
import type { DestinationCluster } from "../model/fleet.ts";
import type { Preparation } from "../model/rendering.ts";
import { dependsOnFilesAlone } from "../queries/inputs.ts";
import { areHarmless } from "../render/kustomize/build-options.ts";
import type { RenderRequest } from "../render/renderer.ts";
import type { Side } from "../sides/side.ts";
import { toJsonText } from "../support/json.ts";
import { memoize } from "../support/memo.ts";
import { sharedCache } from "../support/shared-cache.ts";
import type { ControlPlaneState } from "./control-plane.ts";
import { mayBeInCluster } from "./destination.ts";
import { followsTarget } from "./promoters/index.ts";
import type { InstanceSpec } from "./spec.ts";
import { buildOptionsInSettings, type Trust } from "./trust.ts";

export type Prepare = (
  application: Application,
  cluster: DestinationCluster,
  extra?: Partial<Pick<RenderRequest, "root" | "apiVersions">>,
) => Promise<Preparation>;

/** The keys of argocd-cm that a renderer reads. */
const RENDER_SETTING = /^(kustomize|helm|jsonnet)\./;

/** By Application, and then by what its cluster serves. */
type Store = WeakMap<Application, Map<string, Promise<Preparation>>>;

const prepared = new WeakMap<Side, Map<string, Store>>();
const servedVersions = sharedCache<string, string[]>();

/**
 * Gives a function that works out an Application's inputs and render key. Results are kept for the side, so a later
 * pass reuses them unless a setting that renderers read has changed. The head reuses the base's, where
 * the change touches none of their inputs.
 */
export function preparer(side: Side, spec: InstanceSpec, controlPlane: ControlPlaneState, trust: Trust): Prepare {
  const { repositories } = controlPlane;
  const values = Object.entries(controlPlane.settings.values).filter(([key]) => RENDER_SETTING.test(key));
  const settings: Settings = { ...controlPlane.settings, values: Object.fromEntries(values), parameters: {} };
  // What is assumed comes from the base, whichever side this is.
  const assumed = buildOptionsInSettings(settingsMeeting(controlPlane.inferred?.settings ?? []));
  const own = buildOptionsInSettings(settings.values);
  const isOwnTrusted = trust === "own" || (assumed.length > 0 && assumed.length === own.length);
  const trustedBuildOptions = async (): Promise<readonly string[]> =>
    isOwnTrusted ? own : (await trust()).buildOptions;
  const storeOf = (owner: Side, isTrusted: boolean): Store => {
    const byContext = memoize(prepared, owner, () => new Map<string, Store>());
    return memoize(byContext, toJsonText([settings, repositories, isTrusted]), () => new WeakMap());
  };
  const byApplication = storeOf(side, isOwnTrusted);
  const atBase = side.before && areHarmless(own) ? storeOf(side.before.side, true) : undefined;

  const prepare: Prepare = (application, cluster, { apiVersions: extra = [], ...ofRoot } = {}) => {
    const { id, kubeVersion, known } = cluster;
    const added = [
      ...(known?.apiVersions ?? spec.apiVersions ?? []),
      ...(mayBeInCluster(cluster) ? ARGO_CD_APIS : []),
      ...(controlPlane.parentApis?.[id] ?? []),
      ...extra,
    ];
    const key = [kubeVersion, ...added].join(" ");
    const byCluster = memoize(byApplication, application, () => new Map<string, Promise<Preparation>>());
    return memoize(byCluster, key, async () => {
      const earlier = await atBase?.get(application)?.get(key);
      if (earlier && side.before?.leavesAlone(earlier) && holdsAtAnyCommit(earlier)) return earlier;
      const apiVersions = memoize(servedVersions, key, () =>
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
  return side.onMerge ? sharingWith(preparer(side.onMerge, spec, controlPlane, trust), prepare, side) : prepare;
}

/** The script that a stand-in reads may use the commit id. */
function holdsAtAnyCommit(preparation: Preparation): boolean {
  return dependsOnFilesAlone(preparation) && preparation.sources.every(({ tool }) => tool !== "stand-in");
}

/** A promotion changes nothing for an Application that reads no other revision of this repository. */
function sharingWith(onMerge: Prepare, onPromotion: Prepare, side: Side): Prepare {
  return async (...request) => {
    const namesOtherRevision = sourcesOf(request[0]).some(
      ({ source }) => side.isOwnUrl(source.repoURL ?? "") && !followsTarget(source, side),
    );
    const shared = namesOtherRevision ? undefined : await onMerge(...request);
    return shared && !shared.readsOtherRevision ? shared : onPromotion(...request);
  };
}
