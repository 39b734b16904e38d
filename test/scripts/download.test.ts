import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import http from "node:http";
import { expect, test } from "vitest";
import { downloadRelease } from "../../scripts/setup/download.mjs";
import { listen } from "../action/support/hub.ts";
import { temporaryFolder, writeFiles } from "../support/files.ts";

test("a test program's archive is unpacked only if it matches its published checksum", async () => {
  const archive = execFileSync("tar", ["-czf", "-", "tool"], {
    cwd: writeFiles(temporaryFolder(), { "tool/bin/tool": "program" }),
  });
  const files = {
    "/tool.tar.gz": archive,
    "/good": `${createHash("sha256").update(archive).digest("hex")}  tool.tar.gz\n`,
    "/bad": "0",
  };
  const folder = await listen(http.createServer((request, response) => response.end(files[request.url!])));
  const download = (checksums: string) =>
    downloadRelease({ folder, archive: "tool.tar.gz", checksums, binary: "tool", into: temporaryFolder() });
  expect(fs.readFileSync(await download("good"), "utf8")).toBe("program");
  await expect(download("bad")).rejects.toThrow("does not match");
});
