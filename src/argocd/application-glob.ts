import { matchesGlob } from "./glob.ts";

/**
 * Whether a config's glob matches an Application. Only a glob with a slash is matched against `instance/name`:
 * otherwise `prod*` would match every Application of an instance called `production`.
 */
export function namesApplication(
  glob: string,
  { instance, application }: { readonly instance?: string; readonly application?: string },
): boolean {
  if (application === undefined) return false;
  return matchesGlob(glob, glob.includes("/") ? `${instance}/${application}` : application);
}
