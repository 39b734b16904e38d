import { isAtLeast } from "../../argocd/version.ts";
import { asFault, certain, RefusedError } from "../../support/errors.ts";
import { groupBy } from "../../support/memo.ts";
import { hashOf } from "../../system/hash.ts";
import { certainly, isCertainInHelm } from "../certainty.ts";
import type { RenderUnit, Source, ToolObject } from "../contract.ts";
import { capabilitiesOf, digestOfApiVersions } from "../environment.ts";
import { refusalIn } from "../faults.ts";
import { inputFrom, type Layout } from "../inputs.ts";
import type { ProgramResult } from "../run/program.ts";
import type { Task } from "../run/runner.ts";
import { forFurtherRender, taskOf, unitOf } from "../task.ts";
import { mayVary } from "./analysis/features.ts";
import { builtChartOf } from "./build.ts";
import { bundleOf } from "./bundle.ts";
import { acceptingCiphertext } from "./ciphertext.ts";
import type { Chart } from "./chart.ts";
import { crdPlaceholdersOf } from "./crd-files.ts";
import { type RenderVariant, withDeterministicFunctions, withFailingFunctions } from "./deterministic-functions.ts";
import { flagsOf } from "./flags.ts";
import { helmValuesOf } from "./layers.ts";
import { helmRefusal, objectsInHelmOutput } from "./output.ts";
import { checkRefRevisions } from "./refs.ts";
import { templateRunner } from "./run-template.ts";
import { hasSizeLimits, HELM_ARCHIVE_BYTES } from "./size-limits.ts";
import { resolveValues, type Values } from "./values.ts";

/**
 * A guarded render has `fail` in place of each random function, so its success proves that the output never varies.
 * These charts' guarded render has failed, and is not tried again with other values.
 */
const failedGuards = new WeakSet<Layout>();

/** `given` takes the place of the values that the source names. */
export async function prepareHelm(source: Source, given?: Values): Promise<RenderUnit[]> {
  const { request, reads, spec } = source;
  const [built, values] = await Promise.all([builtChartOf(source), given ?? resolveValues(source).catch(asFault)]);
  if (source.fetched.local === "side") reads.watched.push(built.watched);
  if ("fault" in built) {
    reads.inputs.push(built.inputs);
    throw values instanceof RefusedError ? values : built.fault;
  }
  if (values instanceof Error) {
    reads.inputs.push(
      (await bundleOf(built.chart, { values: [], sources: request.sources, skipsSchema: true })).inputs,
    );
    throw values;
  }
  const helmValues = helmValuesOf(source, { chart: built.chart, values, unitOf: chartUnit });
  const unit = {
    helmValues,
    ...(await acceptingCiphertext(source, values, (each, given) => chartUnit(each, built.chart, given))),
  };
  await certainly(() => checkRefRevisions(source));
  const versions = ["", "v3", ...(isAtLeast(request.settings.version, "3.5") ? ["v4"] : [])];
  if (!versions.includes(spec.helm?.version ?? "")) {
    throw new RefusedError(`helm chart version '${spec.helm?.version}' is not supported`);
  }
  const alternatives = subchartAlternatives(built.chart);
  if (alternatives.length === 0) return [unit];
  const variants: RenderUnit["variants"] = async () => {
    const further = forFurtherRender(source);
    const others = alternatives.map(async (chart) => (await chartUnit(further, chart, values)).render());
    return [...(await Promise.all(others)), ...((await unit.variants?.()) ?? [])];
  };
  return [{ ...unit, variants }];
}

async function chartUnit(source: Source, chart: Chart, values: Values): Promise<RenderUnit> {
  const { request, spec, services, reads } = source;
  const { kubeVersion, apiVersions, isFromCluster } = capabilitiesOf(request, spec.helm);
  const flags = flagsOf(source, values, kubeVersion);
  const valueFiles = [...values.layers, ...values.fileParameters.values()];
  const given = spec.helm?.parameters ? [...valueFiles, inputFrom("helm.parameters", flags.join("\n"))] : valueFiles;
  const bundle = await bundleOf(chart, {
    values: given,
    isComplete: values.fileParameters.size === 0,
    sources: request.sources,
    skipsSchema: spec.helm?.skipSchemaValidation,
  });
  const { layout, digest, inputs, features, oversizedArchive } = bundle;
  reads.inputs.push(inputs);
  const binary = await services.binaries.find("helm", request.settings.version);
  if (oversizedArchive && hasSizeLimits(binary.version)) {
    const message = `error unpacking subchart ${oversizedArchive.name}: decompressed chart is larger than the maximum size ${HELM_ARCHIVE_BYTES}`;
    throw refusalIn(oversizedArchive.packedIn, message);
  }
  const askedApis = features.apiNames?.filter((name) => apiVersions.includes(name)) ?? apiVersions;
  const passedApis = features.readsApiVersions ? askedApis : undefined;
  const template = templateRunner(bundle, {
    program: binary.path,
    flags: [...flags, ...(passedApis ?? []).map((version) => `--api-versions=${version}`)],
    valueFiles,
    valueInputs: given,
    workspace: services.workspace,
  });
  const taskNamed = (variant: string, perform: Task["perform"]): Task => ({
    key: hashOf(["helm", binary.version, digest, variant, flags, passedApis && digestOfApiVersions(passedApis)]),
    cost: 30 + layout.size,
    perform,
    ...taskOf(source, "helm"),
  });
  const taskFor = (variant: RenderVariant): Task => ({
    readsClock: features.readsClock,
    ...taskNamed(variant, async (execute) => {
      const isRewritten = features.isRandom || features.isUnordered;
      return template(isRewritten ? await withDeterministicFunctions(layout, variant) : layout, variant, execute);
    }),
  });
  const renderGuarded: Task["perform"] = async (execute) => {
    const files = failedGuards.has(layout) ? undefined : await withFailingFunctions(layout);
    const result = files && (await template(files, "guarded", execute));
    if (result?.ok) return result;
    failedGuards.add(layout);
    return { ok: false, text: "" };
  };
  const interpret = async (result: ProgramResult, only?: RegExp): Promise<ToolObject[]> => {
    if (result.ok)
      return objectsInHelmOutput(result, { chart, only, restore: (await crdPlaceholdersOf(bundle)).restore });
    const { text } = result;
    // A chart may refuse ciphertext or a placeholder, and accept the real value.
    const isCertain = reads.standIns.size === 0 && (await isCertainInHelm(text, [...inputs, ...valueFiles]));
    throw certain(helmRefusal(text, chart, valueFiles), isCertain);
  };
  const isNameTemplate = (spec.helm?.releaseName ?? "").includes("{{");
  const variesOnlyInTemplates = mayVary(features) && !features.variesInTpl && !isNameTemplate;
  const unit = unitOf(source, taskFor, {
    interpret,
    volatility: { ...features, isRandom: features.isRandom || isNameTemplate },
    guarded: variesOnlyInTemplates ? taskNamed("guarded", renderGuarded) : undefined,
  });
  return { readsApiVersions: features.readsApiVersions && isFromCluster, ...unit };
}

/**
 * Of a subchart that is there both packed and unpacked, Helm takes either by chance, and one far more often, so a second
 * render would seldom show it. These are the chart with only the one, and with only the other.
 */
function subchartAlternatives(chart: Chart): Chart[] {
  const duplicates = [...groupBy(chart.subcharts, (sub) => sub.chart.name).values()]
    .filter((group) => group.some((sub) => sub.packedIn) && group.some((sub) => !sub.packedIn))
    .flat();
  if (duplicates.length === 0) return [];
  return [true, false].map((keepsPacked) => ({
    ...chart,
    subcharts: chart.subcharts.filter(
      (sub) => !duplicates.includes(sub) || (sub.packedIn !== undefined) === keepsPacked,
    ),
  }));
}
