// Makes the demo's repository, to try other commands on. Usage: node scripts/example.mjs NEW-DIR
import fs from "node:fs";
import { createExampleRepository } from "./demo/repository.mjs";

const directory = process.argv[2];
if (directory && !fs.existsSync(directory)) createExampleRepository(directory);
else {
  console.error("Name a folder that does not exist yet.");
  process.exitCode = 2;
}
