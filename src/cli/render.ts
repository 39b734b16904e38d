import { renderApplications } from "../commands/render.ts";
import type { Rendering, SecretHandling } from "../model/listing.ts";
import { renderFindingLines, renderManifests } from "../report/manifests.ts";
import { printable } from "../report/printable.ts";
import { writeTree } from "../report/tree.ts";
import { dataFieldsOf, isSecret } from "../secrets/secret-object.ts";
import { UsageError } from "../support/errors.ts";
import { isObject, type JsonObject, toJsonText } from "../support/json.ts";
import type { RefFlags } from "./flags.ts";
import { completenessOf } from "./listing-verdict.ts";
import { withOptions } from "./run-options.ts";
import { conclude, type Terminal } from "./terminal.ts";

interface RenderFlags extends RefFlags {
  readonly out?: string;
  readonly check?: boolean;
  readonly secrets?: SecretHandling;
}

export async function run(flags: RenderFlags, terminal: Terminal): Promise<void> {
  const { ref, out, check, secrets, format } = flags;
  if (check && out === undefined) throw new UsageError("--check compares a tree of files: name it with --out.");
  const rendering = await withOptions(flags, terminal, (options) => renderApplications({ ...options, ref, secrets }));
  const verdict = completenessOf(rendering.findings);
  if (out === undefined && format === "json") return conclude(terminal, toJsonText(rendering), verdict);
  terminal.stderr.write(renderFindingLines(rendering));
  if (out === undefined)
    return conclude(terminal, renderManifests(rendering, { markdown: format === "markdown" }), verdict);

  if (!secrets) assertNoSecretData(rendering);
  const isFiltered = Boolean(flags.app ?? flags.env);
  const { written, removed } = await writeTree(rendering, out, { dryRun: check, isFiltered });
  const stale = [...written, ...removed];
  if (!check)
    return conclude(
      terminal,
      printable(`${out}: ${written.length} files written, ${removed.length} removed.`),
      verdict,
    );
  if (stale.length === 0) return conclude(terminal, printable(`${out} is up to date.`), verdict);
  const report = [`${out} is out of date. Run the same command without --check.`, ...stale.map((file) => `  ${file}`)];
  conclude(terminal, printable(report.join("\n")), verdict === "passed" ? "blocked" : verdict);
}

/** A masked Secret would break a cluster that syncs the tree, and a plain one would leak once it is committed. */
function assertNoSecretData({ applications }: Rendering): void {
  const hasData = (secret: JsonObject): boolean =>
    dataFieldsOf(secret).some(({ data }) => (isObject(data) ? Object.keys(data).length > 0 : Boolean(data)));
  const holder = applications.find(({ objects }) => objects.filter(isSecret).some(hasData));
  if (holder)
    throw new UsageError(
      `${holder.name} renders a Secret with data. Choose --secrets mask, --secrets include or --secrets omit.`,
    );
}
