import { matchesGlob } from "./glob.ts";

/** Only a glob with a slash is tried on `instance/name`, or `prod*` would take in all of the instance `production`. */
export function namesApplication(
  glob: string,
  { instance, application }: { readonly instance?: string; readonly application?: string },
): boolean {
  if (application === undefined) return false;
  return matchesGlob(glob, glob.includes("/") ? `${instance}/${application}` : application);
}
