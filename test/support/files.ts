import fs from "node:fs";
import os from "node:os";
import path from "node:path";

/** A file's text, a symlink, bytes, repeated text, or null to delete it. */
export type FileContent = string | null | { link: string } | { base64: string } | { repeat: [string, number][] };
export type Files = Record<string, FileContent>;

const folders: string[] = [];

/** Removed when the test file ends. */
export function temporaryFolder() {
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "wetdiff-test-")));
  folders.push(folder);
  return folder;
}

export function removeTemporaryFolders() {
  for (const folder of folders.splice(0)) fs.rmSync(folder, { recursive: true, force: true });
}

export function writeFiles(root: string, files: Files) {
  for (const [name, content] of Object.entries(files)) {
    const target = path.join(root, name);
    fs.rmSync(target, { recursive: true, force: true });
    if (content === null) continue;
    fs.mkdirSync(path.dirname(target), { recursive: true });
    if (typeof content === "object" && "link" in content) fs.symlinkSync(content.link, target);
    else fs.writeFileSync(target, bytesOf(content));
  }
  return root;
}

function bytesOf(content: Exclude<FileContent, null | { link: string }>) {
  if (typeof content === "string") return content;
  if ("base64" in content) return Buffer.from(content.base64, "base64");
  return content.repeat.reduce((text, [part, times]) => text + part.repeat(times), "");
}

/** Every file below a folder, by path, byte for byte. */
export function readFiles(root: string): Record<string, string> {
  const names = fs.readdirSync(root, { recursive: true, encoding: "utf8" }).sort();
  const files = names.filter((name) => fs.lstatSync(path.join(root, name)).isFile());
  return Object.fromEntries(files.map((name) => [name, fs.readFileSync(path.join(root, name), "latin1")]));
}
