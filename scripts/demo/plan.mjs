import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { ROOT } from "../paths.mjs";
import { createExampleRepository } from "./repository.mjs";

/** Runs `wetdiff diff` on the example's pull request, with these further flags. */
export function planExample(flags, spawnOptions) {
  const cli = path.join(process.env.WETDIFF_DIST ?? path.join(ROOT, "dist"), "cli.js");
  const directory = fs.mkdtempSync(path.join(os.tmpdir(), "wetdiff-demo-"));
  try {
    createExampleRepository(directory);
    const args = ["diff", "--repo", directory, "--base", "main", "--head", "pull-request", "--no-cache", ...flags];
    return spawnSync(process.execPath, [cli, ...args], spawnOptions);
  } finally {
    fs.rmSync(directory, { recursive: true, force: true });
  }
}
