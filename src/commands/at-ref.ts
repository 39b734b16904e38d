import { runChecks } from "../checks/run.ts";
import type { Config } from "../config/schema.ts";
import type { Finding } from "../model/finding.ts";
import type { App, Fleet } from "../model/fleet.ts";
import type { RuleName } from "../model/rules.ts";
import { evaluate, type Evaluation } from "./evaluation.ts";
import type { RunOptions } from "../model/options.ts";
import { isFiltered, selector } from "../plan/selection.ts";
import { openRevision, type Run, withRun } from "../sides/run.ts";

export interface RefOptions extends RunOptions {
  /** Default: the working tree. */
  readonly ref?: string;
  /** The commit whose config says what may run and what is left out. Default: the ref itself. */
  readonly trustedRef?: string;
}

/** The fleet at one ref. */
export interface View {
  readonly session: Run;
  readonly evaluation: Evaluation;
  readonly fleet: Fleet;
  readonly config: Config;
  /** Those that `--app` and `--env` leave. */
  readonly applications: readonly App[];
  /** Checks those, and the instances. `only` narrows the rules. */
  findings(only?: readonly RuleName[]): Promise<Finding[]>;
}

/** Unless the command `renders` the Applications that it is given, its findings are only what the walk has shown. */
export function atRef<T>(
  options: RefOptions,
  { renders }: { renders: boolean },
  command: (view: View) => Promise<T>,
): Promise<T> {
  return withRun(options, async (session) => {
    const revision = await openRevision(session, options.ref);
    const isOwn = options.trustedRef === undefined || options.trustedRef === options.ref;
    const base = isOwn ? revision : await openRevision(session, options.trustedRef);
    const need = renders && isOwn && !isFiltered(options) ? "objects" : "applications";
    const evaluation = await evaluate(session, { base, head: revision }, need);
    const { head: fleet } = evaluation;
    const config = evaluation.ends.configs.head;
    const selected = selector(options, fleet.applications);
    const findings: View["findings"] = async (only) => {
      const scope = { fleet, change: undefined, instanceWide: true, config, host: session.host, only };
      const checked = await runChecks({ ...scope, selected: (app) => renders && selected.app(app) });
      return [...evaluation.findings, ...checked.findings.filter(selected.finding)];
    };
    const result = await command({
      session,
      evaluation,
      fleet,
      config,
      applications: fleet.applications.filter(selected.app),
      findings,
    });
    await evaluation.memoize();
    return result;
  });
}
