import { sourcesOf } from "../argocd/application.ts";
import { settingsMeeting } from "../argocd/needed-settings.ts";
import { ARGO_CD_APIS, builtInApiVersions } from "../kubernetes/api-versions.ts";
import type { Application, Settings } from "../model/argocd.ts";
import type { DestinationCluster } from "../model/fleet.ts";
import type { Preparation } from "../model/rendering.ts";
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

const prepared = new WeakMap<Side, Map<string, WeakMap<Application, Map<string, Promise<Preparation>>>>>();
const servedVersions = sharedCache<string, string[]>();

/**
 * Gives a function that works out an Application's inputs and render key. Results are kept for the side, so a later
 * pass reuses them unless a setting that renderers read has changed.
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
  const context = toJsonText([settings, repositories, isOwnTrusted]);
  const byApplication = memoize(
    memoize(prepared, side, () => new Map()),
    context,
    () => new WeakMap(),
  ) as WeakMap<Application, Map<string, Promise<Preparation>>>;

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
    return memoize(byCluster, key, () => {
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
