import type { Environment } from "../model/host.ts";

/** What any program needs to start and to find its tools. None of these holds a credential. */
const BASICS = ["PATH", "PATHEXT", "SYSTEMROOT", "COMSPEC", "TMPDIR", "TEMP", "TMP", "LANG", "TZ"];

/** The variables that a child process may see, by an allow-list. Windows spells their names in any case. */
export function inheritedEnvironment(env: Environment, extraNames: readonly string[] = []): Environment {
  const allowed = new Set([...BASICS, ...extraNames].map((name) => name.toUpperCase()));
  return Object.fromEntries(Object.entries(env).filter(([name]) => allowed.has(name.toUpperCase())));
}
