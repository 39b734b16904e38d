// Writes the JSON Schemas and the generated tables of the docs. Run by `npm run generate`.
import fs from "node:fs";
import path from "node:path";
import { generatedFiles } from "./generate/files.mjs";
import { ROOT } from "./paths.mjs";

for (const [name, text] of Object.entries(await generatedFiles())) fs.writeFileSync(path.join(ROOT, name), text);
