// Bundles the CLI, the Action and the API. Usage: node scripts/build.mjs [OUT-DIR]
// Its npm script is "bundle": given one named "build", npm installs every development package to install from a git URL.
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { build } from "esbuild";
import { BROWSER_IMPORT, browserModule } from "./build/browser.mjs";
import { declarations } from "./build/declarations.mjs";
import { thirdPartyNotices } from "./build/notices.mjs";
import { ROOT } from "./paths.mjs";

const outdir = path.resolve(process.argv[2] ?? path.join(ROOT, "dist"));

const inlineBrowserCode = {
  name: "inline-browser-code",
  setup(bundler) {
    bundler.onLoad({ filter: /browser[\\/]main\.ts$/ }, async ({ path: file, suffix }) =>
      suffix === BROWSER_IMPORT ? { contents: await browserModule(file) } : undefined,
    );
  },
};

/** Tells one build from another in the cache: a hash of the sources and of the libraries' versions. */
function buildId() {
  const sources = fs
    .readdirSync(path.join(ROOT, "src"), { recursive: true, encoding: "utf8" })
    .filter((name) => /\.\w+$/.test(name));
  const files = [...sources.sort().map((name) => path.join("src", name)), "package-lock.json"];
  const hash = createHash("sha256");
  for (const file of files) hash.update(fs.readFileSync(path.join(ROOT, file)));
  return hash.digest("hex").slice(0, 16);
}

const { metafile, outputFiles } = await build({
  absWorkingDir: ROOT,
  entryPoints: { cli: "src/cli/main.ts", action: "src/action/main.ts", index: "src/index.ts" },
  // Chunks are named by a hash that covers their paths, so the real folder must play no part.
  outdir: "dist",
  write: false,
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20.19",
  // The same library, built for older JavaScript. Its main build makes the parser's state with an object spread, which
  // Node 20 then reads at a third of the speed.
  alias: { "js-yaml": "js-yaml/browser" },
  chunkNames: "chunks/[name]-[hash]",
  // Less to parse at each start. Names are kept for stack traces.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 400,
  legalComments: "none",
  define: { WETDIFF_BUILD_ID: JSON.stringify(buildId()) },
  metafile: true,
  logLevel: "warning",
  plugins: [inlineBrowserCode],
  // Bundled CommonJS packages call require() for Node's own modules.
  banner: {
    js: 'import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);',
  },
});

fs.rmSync(outdir, { recursive: true, force: true });
fs.mkdirSync(path.join(outdir, "chunks"), { recursive: true });
for (const file of outputFiles) {
  const name = path.relative(path.join(ROOT, "dist"), file.path);
  fs.writeFileSync(path.join(outdir, name), file.contents, { mode: name === "cli.js" ? 0o755 : 0o644 });
}
fs.writeFileSync(path.join(outdir, "index.d.ts"), declarations());
fs.writeFileSync(path.join(outdir, "package.json"), '{ "type": "module" }\n');
fs.writeFileSync(path.join(outdir, "THIRD-PARTY-NOTICES.txt"), thirdPartyNotices(metafile));
