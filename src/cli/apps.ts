import { listApplications } from "../commands/apps.ts";
import { renderListing } from "../report/listing.ts";
import { toJsonText } from "../support/json.ts";
import type { RefFlags } from "./flags.ts";
import { listingVerdict } from "./listing-verdict.ts";
import { withOptions } from "./run-options.ts";
import { printAndSetStatus, type Terminal, wantsColour } from "./terminal.ts";

export async function run(flags: RefFlags, terminal: Terminal): Promise<void> {
  const { ref, format } = flags;
  const listing = await withOptions(flags, terminal, (options) =>
    listApplications({ ...options, ref, printsManifests: format === "json" }),
  );
  const report =
    format === "json"
      ? toJsonText(listing, 2)
      : renderListing(listing, { markdown: format === "markdown", colour: wantsColour(terminal) });
  printAndSetStatus(
    terminal,
    report,
    listingVerdict(listing.findings.filter(({ environment }) => environment === undefined)),
  );
}
