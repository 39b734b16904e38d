import type { Instance } from "../model/fleet.ts";
import type { Preparation } from "../model/rendering.ts";
import type { UntouchedApps } from "../secrets/index.ts";
import { idAt, narrow, omissionOf } from "./narrowing.ts";
import type { Part, Summary } from "./summaries.ts";
import type { Both, Walker } from "./walker.ts";

// How little of an instance is walked when a change only edits files. `edited` holds those, and the folders above them.

export interface Visit {
  /** Unset when the change leaves the whole instance alone. */
  readonly walked?: Both<Instance>;
  /** The plan's part for what was not walked, and those of its Applications that may have secret values. */
  readonly rest?: Part & { readonly appsWithSecrets: UntouchedApps | undefined };
}

/** With a summary from the cache: nothing, or the leaves that the edit reaches, or all. Without `onMiss`, never a part. */
export async function visitKnown(
  walker: Walker,
  { edited, summary, onMiss }: { edited: ReadonlySet<string>; summary: Summary; onMiss: (() => void) | undefined },
): Promise<Visit> {
  const indexes = new Set([...edited].map((path) => summary.inputs.indexOf(path)).filter((index) => index >= 0));
  if (indexes.size === 0) return { rest: restOf(summary, summary.namingSecrets, walker) };
  const narrowing = onMiss && narrow(summary, indexes, onMiss);
  if (narrowing) {
    const { omission, omitted } = narrowing;
    const walked = await walker.both({ omission });
    if ((await narrowing.holdsFor(walked.base)) && (await narrowing.holdsFor(walked.head))) {
      const applications = summary.applications.filter((_, index) => omitted.has(index));
      const namingSecrets = summary.namingSecrets.filter((index) => omitted.has(index));
      return { walked, rest: { ...restOf(summary, namingSecrets, walker), applications } };
    }
  }
  return { walked: await walker.both() };
}

/** Without one: the base, and the head from the moment that anything is seen to read an edited file. */
export async function visitAfresh(
  walker: Walker,
  edited: ReadonlySet<string>,
  summaryOf: (base: Instance) => Promise<Summary | undefined>,
): Promise<Visit> {
  const isEdited = (path: string): boolean => edited.has(path);
  let startHead: (none: undefined) => void;
  const touched = new Promise<undefined>((resolve) => (startHead = resolve));
  const onPrepared = ({ inputs }: Preparation): void => (inputs.some(isEdited) ? startHead(undefined) : undefined);
  const atBase = walker.base({ onPrepared });
  const base = await Promise.race([touched, atBase]);
  const isAlone = base && !base.sets.some(({ inputs }) => inputs.some(isEdited));
  const summary = isAlone ? await summaryOf(base) : undefined;
  // It lists what a promotion would read, too.
  if (!base || !summary || summary.inputs.some(isEdited)) return { walked: await walker.both({ atBase }) };
  const { applications, findings, inputs, assumptions, namingSecrets } = summary;
  const apps = namingSecrets.flatMap((index) => base.applications[index] ?? []);
  const appsWithSecrets = apps.length > 0 ? { load: async () => apps } : undefined;
  return { rest: { applications, findings, inputs, assumptions, appsWithSecrets } };
}

/** `wanted` are the Applications that may have secret values, by index. */
function restOf(summary: Summary, wanted: readonly number[], walker: Walker): NonNullable<Visit["rest"]> {
  return {
    applications: summary.applications,
    findings: summary.findings,
    inputs: summary.inputs,
    assumptions: summary.assumptions,
    appsWithSecrets:
      wanted.length === 0
        ? undefined
        : {
            digests: summary.secretDigests,
            async load() {
              const ids = new Set(wanted.map((index) => idAt(index, summary)));
              const others = summary.leaves.filter(({ application }) => !ids.has(idAt(application, summary)));
              const { applications } = await walker.base({ omission: omissionOf(others, summary) });
              return applications.filter(({ id }) => ids.has(id));
            },
          },
  };
}
