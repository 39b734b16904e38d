import { posix } from "node:path";
import type { Config, InstanceConfig, RootConfig } from "../config/schema.ts";

type Settings = Pick<Config, "settings" | "parameters">;

/** The keys that describe the fleet. Every other key is read from the base only. */
const FLEET_KEYS = ["argocdVersion", "kubeVersion", "apiVersions", "clusters", "generators"] as const;

/** The settings that make Argo CD ignore an object, a field or a deletion. The rules then ignore it too. */
const LENIENT_SETTING =
  /^resource\.(exclusions|inclusions|customizations|compareoptions)|^applicationsetcontroller\.(policy|enable\.policy|global\.preserved)/;

/**
 * The keys of the head's config that replace the base's. Two things among them could silence a rule, and so stay as the
 * base has them: the settings in LENIENT_SETTING, and the branch that a root follows.
 */
export function headConfigOverrides(head: Config, base: Config): Config {
  const names = new Set(head.instances?.map(({ name }) => name));
  const renamed = base.instances?.filter(({ name }) => !names.has(name)) ?? [];
  const instances = head.instances?.map((instance): InstanceConfig => {
    const before =
      base.instances?.find(({ name }) => name === instance.name) ??
      renamed.find(({ roots }) => instance.roots.some((root) => counterpartOf(root, roots)));
    const roots = instance.roots.map((root) => {
      const earlier = counterpartOf(root, before?.roots ?? []);
      // Without instances at base, any of these roots may be one that discovery finds there.
      const mayBeDiscovered = !base.instances && root.repoURL === undefined;
      return earlier || mayBeDiscovered ? { ...root, targetRevision: earlier?.targetRevision } : root;
    });
    return { ...instance, ...settingsOf(instance, before ?? {}), roots };
  });
  return { ...Object.fromEntries(FLEET_KEYS.map((key) => [key, head[key]])), ...settingsOf(head, base), instances };
}

function settingsOf(head: Settings, base: Settings): Settings {
  const joined = (key: keyof Settings): Settings["settings"] =>
    Object.fromEntries([
      ...Object.entries(head[key] ?? {}).filter(([name]) => !LENIENT_SETTING.test(name)),
      ...Object.entries(base[key] ?? {}).filter(([name]) => LENIENT_SETTING.test(name)),
    ]);
  return { settings: joined("settings"), parameters: joined("parameters") };
}

function counterpartOf(root: RootConfig, others: readonly RootConfig[]): RootConfig | undefined {
  const placeOf = ({ repoURL, chart, path }: RootConfig): string =>
    [repoURL, chart, posix.resolve("/", path)].join(" ");
  const alike = others.filter((other) => placeOf(other) === placeOf(root));
  return alike.find(({ targetRevision }) => targetRevision === root.targetRevision) ?? alike[0];
}
