import { compareFindings } from "../checks/order.ts";
import { runChecks } from "../checks/run.ts";
import type { Config } from "../config/schema.ts";
import { findInstances, type Fleet } from "../discovery/find-instances.ts";
import { type SetupReport, setupReportOf } from "../discovery/setup-report.ts";
import type { Finding } from "../model/finding.ts";
import type { App, Instance } from "../model/fleet.ts";
import type { RunOptions } from "../model/options.ts";
import type { RuleName } from "../model/rules.ts";
import { openInstanceCache } from "../plan/instance-cache.ts";
import { planInstance } from "../plan/plan-instance.ts";
import { assertSelectsAny, isNarrowed, openScope, selectsApp, selectsFinding } from "../plan/scope.ts";
import { openRevision } from "../sides/revisions.ts";
import { withRun } from "../sides/run.ts";
import { openSides, type Sides } from "../sides/sides.ts";

export interface RefOptions extends RunOptions {
  /** Default: the working tree. */
  readonly ref?: string;
  /** The commit whose config says what may run and what is left out. Default: the ref itself. */
  readonly trustedRef?: string;
}

/** Every instance, loaded at one ref. */
export interface LoadedRef {
  readonly fleet: Fleet;
  readonly config: Config;
  readonly setup: SetupReport;
  readonly instances: readonly Instance[];
  /** Those that `--app` and `--env` select. */
  readonly applications: readonly App[];
  /** Renders and checks these Applications, and checks every instance as a whole. `only` narrows the rules. */
  check(applications: readonly App[], only?: readonly RuleName[]): Promise<Finding[]>;
}

/** Runs a command that needs one side only. If it `renders` the selected Applications, that starts as each instance loads. */
export function atRef<T>(
  options: RefOptions,
  { renders, mayBeEmpty }: { renders: boolean; mayBeEmpty?: boolean },
  command: (loaded: LoadedRef) => Promise<T>,
): Promise<T> {
  return withRun(options, async (run) => {
    const head = await openRevision(run, options.ref);
    const isOwn = options.trustedRef === undefined || options.trustedRef === options.ref;
    const sides = await openSides(run, { base: isOwn ? head : await openRevision(run, options.trustedRef), head });
    const rendersAll = renders && isOwn && !isNarrowed(options);
    // A failure is reported by whoever asks for that outcome.
    const startRenders = ({ applications }: Instance): void =>
      void Promise.allSettled(applications.map((app) => app.outcome()));
    const fleet = await findInstances(sides, {
      loadsEveryHead: true,
      mayBeEmpty,
      onLoaded: rendersAll ? startRenders : undefined,
    });

    const instances = await Promise.all(fleet.instances.map(async (instance) => (await instance.onMerge()).head));
    const all = instances.flatMap(({ applications }) => applications);
    assertSelectsAny(options, all);
    const [config, setup] = [sides.configs.head, await setupReportOf(fleet)];
    const check: LoadedRef["check"] = async (applications, only) => {
      const selected = new Set(applications);
      const common = { selected: (app: App) => selected.has(app), instanceWide: true, config, host: run.host, only };
      const checked = await Promise.all(
        instances.map((instance) => runChecks({ ...common, instance, change: undefined })),
      );
      const findings = checked.flatMap((each) => each.findings).sort(compareFindings);
      return [...setup.findings, ...findings.filter((finding) => selectsFinding(options, finding))];
    };
    const applications = all.filter((app) => selectsApp(options, app));
    const [result] = await Promise.all([
      command({ fleet, config, setup, instances, applications, check }),
      isOwn && options.cacheDir !== undefined && fillCache(sides, fleet, rendersAll),
    ]);
    return result;
  });
}

/** Stores each instance's part of a plan, for the pull requests that start from this ref. */
async function fillCache(sides: Sides, fleet: Fleet, rendersAll: boolean): Promise<void> {
  const { repo, env } = sides.run.options;
  const cache = await openInstanceCache(sides, { mode: "fill", rendersAll });
  const scope = await openScope(fleet, { repo, env }, () => false);
  await Promise.all(fleet.instances.map((instance) => cache.cached(instance, () => planInstance(instance, scope))));
  await cache.save(fleet);
}
