// Mirrors kustomize v5.8.1: api/konfig/general.go.

/** The file names that kustomize accepts for a kustomization, in the order in which it looks for them. */
export const KUSTOMIZATION_NAMES: readonly string[] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
