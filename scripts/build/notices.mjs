import fs from "node:fs";
import path from "node:path";
import { ROOT } from "../paths.mjs";

const PACKAGE_FOLDER = /^.*node_modules\/(@[^/]+\/)?[^/]+/;
const LEGAL_FILE = /^(licen[cs]e|copying|notice)/i;

/** The licences of the packages that have code in the bundle. */
export function thirdPartyNotices(metafile) {
  const inputs = Object.values(metafile.outputs).flatMap((output) => Object.keys(output.inputs));
  const folders = new Set(inputs.flatMap((input) => PACKAGE_FOLDER.exec(input)?.[0] ?? []));
  const notices = new Set([...folders].map((folder) => noticeOf(path.join(ROOT, folder))));
  const heading = "The files in this folder include code from the packages below, under their own licences.";
  return `${[heading, ...[...notices].map(String).sort()].join(`\n\n${"-".repeat(80)}\n`)}\n`;
}

function noticeOf(folder) {
  const read = (name) => fs.readFileSync(path.join(folder, name), "utf8").replaceAll("\r\n", "\n").trim();
  const { name, version, license = "see below" } = JSON.parse(read("package.json"));
  const files = fs.readdirSync(folder, { withFileTypes: true }).filter((file) => file.isFile());
  const texts = files.map((file) => file.name).filter((file) => LEGAL_FILE.test(file));
  return [`${name} ${version} (${license})`, ...texts.sort().map(read)].join("\n\n");
}
