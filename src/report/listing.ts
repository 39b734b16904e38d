import { styleText } from "node:util";
import type { Listing } from "../model/listing.ts";
import { groupBy } from "../support/memo.ts";
import { renderFindingLines } from "./manifests.ts";
import { fenced } from "./markdown/inline.ts";
import { printable } from "./printable.ts";

type Style = (style: "none" | "bold" | "dim" | "cyan" | "green" | "yellow", text: string) => string;

/** The tree of each instance: roots, sets and Applications, each with the line that it came from. */
export function renderListing(listing: Listing, { markdown, colour }: { markdown: boolean; colour: boolean }): string {
  const style: Style = (format, text) => {
    const safe = printable(text.replaceAll("\n", " "));
    return colour && !markdown && format !== "none" ? styleText(format, safe, { validateStream: false }) : safe;
  };
  const passedOver = [...groupBy(listing.passedOver, ({ reason }) => reason)].flatMap(([reason, items]) => [
    `  ${style("none", reason)}`,
    ...items.map(({ path }) => `    ${style("dim", path)}`),
  ]);
  const sections = [
    ...listing.instances.map((instance) => treeOf(instance, listing, style)),
    [
      style(
        "none",
        `Applications: ${listing.applications.length}. Environments: ${listing.environments.join(", ") || "none"}.`,
      ),
      ...listing.notes.map((note) => style("none", note)),
    ],
    passedOver.length > 0 ? [style("bold", "Passed over"), ...passedOver] : [],
    [renderFindingLines(listing).trimEnd()].filter(Boolean),
  ];
  const text = sections
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join("\n"))
    .join("\n\n");
  return markdown ? fenced(text, "text") : text;
}

function treeOf(
  instance: Listing["instances"][number],
  { applications, applicationSets }: Listing,
  style: Style,
): string[] {
  const own = [
    ...applicationSets.map((set) => ({
      ...set,
      type: "set",
      label: `${style("cyan", set.name)} ${style("dim", "(set)")}`,
    })),
    ...applications.map((app) => ({
      ...app,
      type: "application",
      label: `${style("none", app.name)} ${style("green", `[${app.environment}]`)}`,
    })),
  ].filter((node) => node.instance === instance.name);
  const keys = new Set(own.map(({ type, namespace, name }) => `${type} ${namespace}/${name}`));
  // A filter may have left a parent out.
  const children = groupBy(own, ({ parent: { type, id } }) =>
    type === "root" || keys.has(`${type} ${id}`) ? `${type} ${id}` : "root …",
  );
  const below = (key: string, indent: string): string[] =>
    (children.get(key) ?? []).flatMap(({ type, namespace, name, label, file, line }, index, all) => {
      const isLast = index === all.length - 1;
      const row = `${indent}${isLast ? "└─" : "├─"} ${label}  ${style("dim", `${file}:${line}`)}`;
      return [row, ...below(`${type} ${namespace}/${name}`, indent + (isLast ? "   " : "│  "))];
    });
  const facts = `Argo CD ${instance.argocdVersion} in ${instance.namespace}; clusters: ${instance.clusters.join(", ") || "none known"}`;
  const roots = [...instance.roots, ...(children.has("root …") ? ["…"] : [])];
  return [
    `${style("bold", instance.name)}  ${style("dim", facts)}`,
    ...roots.flatMap((root) => [`  ${style("yellow", root)}`, ...below(`root ${root}`, "  ")]),
  ];
}
