import { repositoryIdentity } from "../argocd/repository-url.ts";
import type { App, Definition, Root } from "../model/fleet.ts";
import type { RenderedObject } from "../model/rendering.ts";
import type { Subject } from "../model/subject.ts";

/** What comes before the commit in a file's address. GitHub's form, `blob`, works on GitLab too. */
const FILE_PAGE: Readonly<Record<string, string>> = { "bitbucket.org": "src", "codeberg.org": "src/commit" };

/** The address of the file that a finding is about, if that lies in another git repository or on another branch. */
export function linkToOtherRepository(subject: Subject): string | undefined {
  if ("definition" in subject) return linkToDefinition(subject.definition);
  if ("app" in subject && subject.resource) return linkTo(subject.app, subject.resource);
  if (!("failed" in subject) || subject.failed.type === "root") return undefined;
  return linkToDefinition(subject.failed.definition);
}

function linkToDefinition({ parent, rendered }: Definition): string | undefined {
  return parent.type === "set" ? linkToDefinition(parent.definition) : rendered && linkTo(parent, rendered);
}

function linkTo({ preparation }: App | Root, { source, file, line }: RenderedObject): string | undefined {
  const { spec, fetched, directory = "" } = preparation.sources[source] ?? {};
  if (!spec?.repoURL || spec.chart || spec.repoURL.startsWith("oci://") || !fetched || fetched.local === "side")
    return undefined;
  const [host = "", ...names] = repositoryIdentity(spec.repoURL).split("/");
  if (!/^[\w.-]+\.\w+(:\d+)?$/.test(host)) return undefined;
  const path = [
    ...names,
    ...(FILE_PAGE[host] ?? "blob").split("/"),
    fetched.revision,
    ...(file ?? directory).split("/"),
  ];
  return `https://${host}/${path.map(encodeURIComponent).join("/")}${line ? `#L${line}` : ""}`;
}
