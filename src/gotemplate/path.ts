import { posix } from "node:path";

// Go's package path, where it differs from Node's: in trailing slashes and empty paths.
// Mirrors Go 1.26: src/path/path.go.

export function cleanPath(path: string): string {
  const normal = posix.normalize(path);
  return normal.length > 1 && normal.endsWith("/") ? normal.slice(0, -1) : normal;
}

export function basePath(path: string): string {
  return path === "" ? "." : posix.basename(path) || "/";
}

export function dirPath(path: string): string {
  return cleanPath(path.slice(0, path.lastIndexOf("/") + 1));
}

export function extensionOf(path: string): string {
  const dot = path.lastIndexOf(".");
  return dot > path.lastIndexOf("/") ? path.slice(dot) : "";
}
