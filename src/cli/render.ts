import { renderApplications } from "../commands/render.ts";
import type { Rendering, SecretHandling } from "../model/listing.ts";
import { renderFindingLines, renderManifests } from "../report/manifests.ts";
import { printable } from "../report/printable.ts";
import { writeTree } from "../report/tree.ts";
import { dataFieldsOf, isSecret } from "../secrets/secret-object.ts";
import { UsageError } from "../support/errors.ts";
import { isObject, type JsonObject, toJsonText } from "../support/json.ts";
import type { RefFlags } from "./flags.ts";
import { listingVerdict } from "./listing-verdict.ts";
import { withOptions } from "./run-options.ts";
import { printAndSetStatus, type Terminal } from "./terminal.ts";

interface RenderFlags extends RefFlags {
  readonly out?: string;
  readonly check?: boolean;
  readonly secrets?: SecretHandling;
}

export async function run(flags: RenderFlags, terminal: Terminal): Promise<void> {
  const { ref, out, check, secrets, format } = flags;
  if (check && out === undefined) throw new UsageError("--check compares a tree of files: name it with --out.");
  const rendering = await withOptions(flags, terminal, (options) => renderApplications({ ...options, ref, secrets }));
  const verdict = listingVerdict(rendering.findings);
  if (out === undefined && format === "json") return printAndSetStatus(terminal, toJsonText(rendering), verdict);
  terminal.stderr.write(renderFindingLines(rendering));
  if (out === undefined)
    return printAndSetStatus(terminal, renderManifests(rendering, { markdown: format === "markdown" }), verdict);

  if (!secrets) assertNoSecretData(rendering);
  const isFiltered = Boolean(flags.app ?? flags.env);
  const { written, removed } = await writeTree(rendering, out, { dryRun: check, isFiltered });
  const stale = [...written, ...removed];
  if (!check)
    return printAndSetStatus(
      terminal,
      printable(`${out}: ${written.length} files written, ${removed.length} removed.`),
      verdict,
    );
  if (stale.length === 0) return printAndSetStatus(terminal, printable(`${out} is up to date.`), verdict);
  const report = [`${out} is out of date. Run the same command without --check.`, ...stale.map((file) => `  ${file}`)];
  printAndSetStatus(terminal, printable(report.join("\n")), verdict === "passed" ? "blocked" : verdict);
}

/** `--secrets` has no default for a tree: masked values would break a cluster that syncs it, and plain ones would leak. */
function assertNoSecretData({ applications }: Rendering): void {
  const hasData = (secret: JsonObject): boolean =>
    dataFieldsOf(secret).some(({ data }) => (isObject(data) ? Object.keys(data).length > 0 : Boolean(data)));
  const withSecret = applications.find(({ objects }) => objects.filter(isSecret).some(hasData));
  if (withSecret)
    throw new UsageError(
      `${withSecret.name} renders a Secret with data. Choose --secrets mask, --secrets include or --secrets omit.`,
    );
}
