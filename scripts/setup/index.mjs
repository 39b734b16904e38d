import fs from "node:fs";
import path from "node:path";
import { TOOLS } from "../paths.mjs";
import { INSTALLERS } from "./installers.mjs";
import { run, which } from "./run.mjs";

const BIN = path.join(TOOLS, "bin");

/** Puts these programs on this process's PATH, installing what the machine lacks into .tools/. Gives what failed. */
export async function providePrograms(programs) {
  fs.mkdirSync(BIN, { recursive: true });
  process.env.PATH = `${BIN}${path.delimiter}${process.env.PATH}`;
  // Different installers work side by side, each on one program at a time.
  const queues = new Map();
  const inTurn = (key, task) => queues.set(key, (queues.get(key) ?? Promise.resolve()).then(task, task)).get(key);
  const results = await Promise.allSettled(programs.map((program) => provide(program, inTurn)));
  return results.flatMap(({ reason }, index) =>
    reason ? [`Could not install ${programs[index].name}: ${reason.message}`] : [],
  );
}

async function provide(program, inTurn) {
  const { name, binary = name } = program;
  const file = (await findInstalled(program)) ?? (await install({ ...program, binary }, inTurn));
  if (file === which(name)) return;
  const link = path.join(BIN, process.platform === "win32" ? `${name}.exe` : name);
  fs.rmSync(link, { force: true });
  // Windows lets few users make symlinks.
  (process.platform === "win32" ? fs.copyFileSync : fs.symlinkSync)(file, link);
}

async function findInstalled({ name, binary = name, aliases = [], probe, fits }) {
  for (const file of [name, binary, ...aliases].flatMap((candidate) => which(candidate) ?? [])) {
    if (!probe || fits.test(await run(file, probe).catch(() => ""))) return file;
  }
  return undefined;
}

async function install(program, inTurn) {
  for (const [key, installer] of Object.entries(INSTALLERS)) {
    if (!program[key] || !(await installer.canInstall(program[key]))) continue;
    return inTurn(key, () => {
      console.error(`Installing ${program.name}`);
      const folder = path.join(TOOLS, program.name);
      fs.rmSync(folder, { recursive: true, force: true });
      fs.mkdirSync(folder);
      return installer.install(program[key], { folder, binary: program.binary });
    });
  }
  throw new Error("there is no source for this system. Put it on PATH.");
}
