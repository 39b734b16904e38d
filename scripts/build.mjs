// Bundles the CLI and the Action. Usage: node scripts/build.mjs [OUT-DIR]
import fs from "node:fs";
import { build } from "esbuild";

const outdir = process.argv[2] ?? "dist";
fs.rmSync(outdir, { recursive: true, force: true });
await build({
  entryPoints: Object.fromEntries(
    Object.entries({ cli: "src/cli/main.ts", action: "src/action/main.ts" }).filter(([, file]) => fs.existsSync(file)),
  ),
  outdir,
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20.19",
  chunkNames: "chunks/[name]-[hash]",
  logLevel: "warning",
  // Bundled CommonJS packages call require() for Node's own modules.
  banner: {
    js: 'import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);',
  },
});
fs.writeFileSync(`${outdir}/package.json`, '{ "type": "module" }\n');
