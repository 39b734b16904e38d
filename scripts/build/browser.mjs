import { build } from "esbuild";

/** Ends the path of an import that gives a page's code as text. The bundler and the tests both resolve it. */
export const BROWSER_IMPORT = "?page";

/** The source of a module that exports this entry point's bundled `script` and `style`. */
export async function browserModule(entryPoint) {
  const { outputFiles } = await build({
    entryPoints: [entryPoint],
    outdir: "page",
    write: false,
    bundle: true,
    minify: true,
    target: ["chrome123", "firefox120", "safari17.5"],
  });
  const textOf = (extension) => JSON.stringify(outputFiles.find(({ path }) => path.endsWith(extension)).text);
  return `export const script = ${textOf(".js")};\nexport const style = ${textOf(".css")};\n`;
}
