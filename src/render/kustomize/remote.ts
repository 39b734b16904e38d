// Mirrors kustomize v5.8.1: api/internal/git/repospec.go.

/** A folder of a git repository, as a kustomization names it. */
export interface RemoteBase {
  readonly repoURL: string;
  readonly revision: string;
  readonly path: string;
}

const ORIGIN = /^(?:(?:https?|ssh):\/\/[^/]+\/|[a-z][a-z\d-]*@[^/:]+[/:]|github\.com[/:])/i;

export function isUrl(text: string): boolean {
  return /^https?:/i.test(text);
}

/** Undefined when kustomize would take the text for a path. */
export function parseRemoteBase(text: string): RemoteBase | undefined {
  const [address = "", query] = text.replace(/^git::/i, "").split(/\?(.*)/s);
  const origin = ORIGIN.exec(address)?.[0];
  const parts = origin === undefined ? undefined : splitRepository(address.slice(origin.length));
  if (origin === undefined || !parts) return undefined;
  const parameters = new URLSearchParams(query);
  return {
    repoURL: (/^github\.com/i.test(origin) ? "https://github.com/" : origin) + parts.repository,
    revision: parameters.get("ref") || parameters.get("version") || "HEAD",
    path: parts.path.replace(/^\/+/, ""),
  };
}

/** The repository ends after Azure's `_git/name`, before `//`, after `.git`, or else after two names. */
function splitRepository(text: string): { repository: string; path: string } | undefined {
  const forms = [/^(.*?_git\/[^/]*)(.*)$/s, /^(.+?)\/\/(.*)$/s, /^(.*?\.git)(.*)$/s, /^([^/]+\/[^/]+)(.*)$/s];
  const [, repository, path = ""] = forms.map((form) => form.exec(text)).find(Boolean) ?? [];
  return repository ? { repository, path } : undefined;
}
