import { basePath, cleanPath, dirPath, extensionOf } from "../path.ts";
import { fn, type Functions } from "../signature.ts";

// Mirrors sprig v3.3.0: functions.go.

/** Argo CD runs on Linux, so the `os` variants are the same functions. */
export function pathFunctions(): Functions {
  const base = fn(["string"], basePath);
  const dir = fn(["string"], dirPath);
  const clean = fn(["string"], cleanPath);
  const ext = fn(["string"], extensionOf);
  const isAbs = fn(["string"], (path) => path.startsWith("/"));
  return { base, dir, clean, ext, isAbs, osBase: base, osDir: dir, osClean: clean, osExt: ext, osIsAbs: isAbs };
}
