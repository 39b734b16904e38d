/** For a run in a test. Naming the renderers keeps it from asking both for their versions before it needs either. */
export const OFFLINE_RUN = { offline: true, env: process.env, binaries: { helm: "helm", kustomize: "kustomize" } };
