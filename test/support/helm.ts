import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { temporaryFolder } from "./files.ts";

const HELM = execFileSync("sh", ["-c", "command -v helm"], { encoding: "utf8" }).trim();

/** The real helm, but for `helm template`, which runs this script in the helm's own folder until that has a file `mended`. */
export function helmThat(script: string) {
  const folder = temporaryFolder();
  const file = path.join(folder, "helm");
  const body = `#!/bin/sh\n[ "$1" = template ] && [ ! -e "${folder}/mended" ] || exec "${HELM}" "$@"\ncd "${folder}"\n${script}\n`;
  fs.writeFileSync(file, body, { mode: 0o755 });
  return { file, flags: ["--helm", file], folder };
}
