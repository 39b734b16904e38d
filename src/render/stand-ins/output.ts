// What a command prints: text that is known now, and renders that run only when their objects are needed.

import { dumpYaml, parseManifests } from "../../kubernetes/yaml/index.ts";
import { hashOf } from "../../system/hash.ts";
import type { RenderUnit, ToolObject } from "../contract.ts";
import { parsing } from "../faults.ts";
import type { Input } from "../inputs.ts";
import { parsingOutput } from "../task.ts";
import { unsupported } from "./unsupported.ts";

export type Output = readonly (Text | { readonly unit: RenderUnit; readonly tool?: "helm" | "kustomize" })[];

interface Text {
  readonly text: string;
  /** The file that it came from. */
  readonly file?: Input;
}

export function textOfOutput(output: Output): string {
  const texts = output.map((part) => {
    if ("unit" in part) throw unsupported("a renderer's output as text");
    return part.text;
  });
  return texts.join("");
}

export function unitsOf(output: Output): RenderUnit[] {
  return output.map((part) => ("unit" in part ? part.unit : unitOfText(part)));
}

function unitOfText({ text, file }: Text): RenderUnit {
  const parse = (): ToolObject[] =>
    parseManifests(text).map(({ object, line }) => ({ object, line, file: file?.path }));
  return {
    key: hashOf(["text", text]),
    cost: 0.5,
    render: async () => (file ? parsing(file, parse) : parsingOutput("the plugin", parse)),
  };
}

/** The same render, with `change` applied to each of its possible results. `key` must tell all that decides the change. */
export function mapUnit(
  unit: RenderUnit,
  key: unknown,
  change: (objects: readonly ToolObject[]) => readonly ToolObject[] | Promise<readonly ToolObject[]>,
): RenderUnit {
  const { reordered } = unit;
  const variants = unit.variants?.bind(unit);
  return {
    ...unit,
    key: hashOf([unit.key, key]),
    render: async () => change(await unit.render()),
    variants: variants && (async () => Promise.all((await variants()).map(async (objects) => change(objects)))),
    reordered: reordered && (async () => change(await reordered())),
  };
}

/** Several renders as one. */
export function joinUnits(units: readonly RenderUnit[]): RenderUnit {
  const all = async (pick: (unit: RenderUnit) => Promise<readonly ToolObject[]>): Promise<ToolObject[]> =>
    (await Promise.all(units.map(pick))).flat();
  return {
    key: hashOf(units.map(({ key }) => key)),
    cost: units.reduce((sum, { cost }) => sum + cost, 0),
    readsApiVersions: units.some(({ readsApiVersions }) => readsApiVersions),
    render: () => all((unit) => unit.render()),
    variants: units.some(mayVary) ? async () => [await all(otherResultOf)] : undefined,
  };
}

export function mayVary(unit: RenderUnit): boolean {
  return unit.variants !== undefined;
}

/** A second result, which differs from the first where the render is random. */
export async function otherResultOf(unit: RenderUnit): Promise<readonly ToolObject[]> {
  return (await unit.variants?.())?.at(-1) ?? unit.render();
}

export function yamlOf(objects: readonly ToolObject[]): string {
  return objects.map(({ object }) => `---\n${dumpYaml(object)}`).join("");
}
