// Mirrors Argo CD v3.5.1: util/kustomize/kustomize.go.

import { posix } from "node:path";
import { isAtLeast } from "../../argocd/version.ts";
import type { KustomizeOptions } from "../../model/argocd.ts";
import { RefusedError } from "../../support/errors.ts";
import type { JsonObject } from "../../support/json.ts";
import { isGlob, joinInside, searchedPathOf } from "../../support/paths.ts";
import type { Source, Variables } from "../contract.ts";
import { substitute } from "../environment.ts";
import { expandGlob } from "../paths.ts";

/** What the Application appends to the lists of its kustomization. */
export interface Additions {
  readonly patches: readonly JsonObject[];
  readonly components: readonly string[];
}

/** The arguments of each `kustomize edit` that Argo CD runs, in order. `--` keeps values from being taken for flags. */
export function editCommands(options: KustomizeOptions, variables: Variables): string[][] {
  const expand = (text: string): string => substitute(text, variables);
  const pairs = (map: Record<string, string> = {}, change: (text: string) => string): string[] =>
    Object.entries(map).map(([key, value]) => `${key}:${change(value)}`);
  const switches = (flags: Record<string, boolean | undefined>): string[] =>
    Object.keys(flags).filter((flag) => flags[flag]);
  const labelSwitches = switches({
    "--force": options.forceCommonLabels,
    "--without-selector": options.labelWithoutSelector,
    "--include-templates": options.labelIncludeTemplates,
  });
  const edits: [command: string[], values: (string | undefined)[]][] = [
    [["set", "nameprefix"], [options.namePrefix]],
    [["set", "namesuffix"], [options.nameSuffix]],
    [["set", "image"], (options.images ?? []).map(expand)],
    [["set", "replicas"], (options.replicas ?? []).map(({ name = "", count = 0 }) => `${name}=${countOf(count)}`)],
    [["add", "label", ...labelSwitches], pairs(options.commonLabels, expand)],
    [
      ["add", "annotation", ...switches({ "--force": options.forceCommonAnnotations })],
      pairs(options.commonAnnotations, options.commonAnnotationsEnvsubst ? expand : String),
    ],
    [["set", "namespace"], [options.namespace]],
  ];
  return edits.flatMap(([command, values]) => {
    const given = values.filter((value) => value !== undefined);
    return given.length > 0 ? [["edit", ...command, "--", ...given]] : [];
  });
}

/** Components are not left to `kustomize edit add`, which would clone a remote one. */
export function additionsOf({ spec, fetched, directory, request, reads }: Source): Additions | undefined {
  const { patches = [], components = [], ignoreMissingComponents } = spec.kustomize ?? {};
  const pathOf = (component: string): string | undefined => joinInside(directory, component.replace(/^\/+/, ""));
  const paths = fetched.local === "side" ? components.flatMap((component) => pathOf(component) ?? []) : [];
  reads.watched.push(paths.map(searchedPathOf));
  const exists = (component: string): boolean => {
    const path = pathOf(component);
    return path !== undefined && fetched.snapshot.resolve(path) !== undefined;
  };
  const ignoresMissing = ignoreMissingComponents && isAtLeast(request.settings.version, "3.0");
  const kept = (ignoresMissing ? components.filter(exists) : components).flatMap((component) => {
    const pattern = isGlob(component) && !component.includes("?ref=") ? joinInside(directory, component) : undefined;
    const matches = pattern === undefined ? [] : expandGlob(fetched, pattern);
    return matches.length > 0 ? matches.map((match) => posix.relative(`/${directory}`, `/${match}`)) : [component];
  });
  return patches.length + kept.length > 0 ? { patches, components: kept } : undefined;
}

function countOf(count: number | string): number {
  if (!/^[+-]?\d+$/.test(String(count))) throw new RefusedError(`expected integer value for count. Received: ${count}`);
  return Number(count);
}
