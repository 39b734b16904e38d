import { stringify } from "yaml";
import type { LoadedRef } from "../commands/at-ref.ts";
import { ACTION_REFERENCE } from "../support/project.ts";

/** Runs on every event that can change the verdict, and on pushes to the branches that pull requests go into. */
export function starterWorkflow({ fleet, instances }: LoadedRef): string {
  const applications = instances.flatMap((instance) => instance.applications);
  const branches = new Set([fleet.sides.run.targetBranch, ...applications.flatMap(({ branch }) => branch ?? [])]);
  return `name: wetdiff
on:
  pull_request:
    types: [opened, synchronize, reopened, edited, labeled, unlabeled]
  merge_group:
  push:
    branches: ${stringify([...branches], { collectionStyle: "flow", flowCollectionPadding: false, lineWidth: 0 }).trim()}
permissions:
  actions: read
  checks: write
  contents: read
  pull-requests: write
jobs:
  wetdiff:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: ${ACTION_REFERENCE}
`;
}
