import { git } from "../../support/repository.ts";
import type { Annotation, Hub, Reply } from "./hub.ts";

interface Body {
  body?: string;
  name: string;
  head_sha: string;
  conclusion: string;
  output?: { title: string; summary: string; annotations: Annotation[] };
}

const ok = (body: unknown): Reply => ({ status: 200, body });
const refuse = (status: number, message: string): Reply => ({ status, body: { message } });
const FORBIDDEN = refuse(403, "Resource not accessible by integration");

/** The REST routes that the Action uses, with the permissions, page sizes and limits that GitHub documents. */
export function answerApi(hub: Hub, method: string, url: URL, body: Body): Reply {
  if (url.pathname.endsWith("/graphql")) return ok({ data: { viewer: { login: hub.login } } });
  const route = `${method} ${decodeURIComponent(url.pathname).replace(/^.*\/repos\/example\/fleet/, "")}`;
  const query = (name: string) => url.searchParams.get(name) ?? "";
  const pullRequest = { number: 7, ...hub.pullRequest };

  if (route === "GET /pulls/7") return ok(pullRequest);
  if (route === "GET /pulls") {
    return ok(query("head") === `${pullRequest.head.repo.full_name.split("/")[0]}:change` ? [pullRequest] : []);
  }
  if (route.startsWith("GET /compare/")) {
    const commits = route.slice("GET /compare/".length).split("...");
    return ok({ merge_base_commit: { sha: git(hub.repository, "merge-base", ...commits) } });
  }
  if (route === "GET /actions/caches") {
    if (!hub.permissions.has("actions")) return FORBIDDEN;
    const found = hub.caches.filter(({ key, ref }) => ref === query("ref") && key.startsWith(query("key")));
    return ok({
      actions_caches: found.toReversed().map(({ key }) => ({ key, size_in_bytes: hub.blobs.get(key)?.length })),
    });
  }
  if (route === "GET /actions/runs/99/artifacts") {
    const size_in_bytes = hub.blobs.get(query("name"))?.length;
    return ok({ artifacts: size_in_bytes ? [{ id: 43, size_in_bytes }] : [] });
  }
  if (route === "GET /actions/artifacts/43/zip") {
    return { status: 302, headers: { location: `${hub.url}/blobs/store/wetdiff-plan` } };
  }
  if (route === "GET /issues/7/comments") return page(hub.comments, url);
  if (route === "GET /pulls/7/comments") return page(hub.reviewComments, url);
  if (route.includes("/comments")) return writeComment(hub, route, body);
  if (route.includes("/check-runs")) return answerChecks(hub, route, body);
  return refuse(404, "Not Found");
}

function page(items: unknown[], url: URL): Reply {
  const [size, number] = [
    Math.min(100, Number(url.searchParams.get("per_page") ?? 30)),
    Number(url.searchParams.get("page") ?? 1),
  ];
  url.searchParams.set("page", String(number + 1));
  const headers = size * number < items.length ? { link: `<${url.href}>; rel="next"` } : undefined;
  return { ...ok(items.slice(size * (number - 1), size * number)), headers };
}

function writeComment(hub: Hub, route: string, { body = "", ...place }: Body): Reply {
  if (!hub.permissions.has("pull-requests")) return FORBIDDEN;
  if (Buffer.byteLength(body) > 65_536) return refuse(422, "Body is too long");
  const comments = route.includes("/pulls/") ? hub.reviewComments : hub.comments;
  if (/^POST .*\/7\/comments$/.test(route)) {
    const id = Math.max(0, ...comments.map((comment) => comment.id)) + 1;
    comments.push({ id, body, user: { login: hub.login }, ...place });
    return { status: 201, body: comments.at(-1) };
  }
  const comment = comments.find(({ id }) => route.endsWith(`/comments/${id}`));
  if (!comment) return refuse(404, "Not Found");
  if (route.startsWith("PATCH")) return ok(Object.assign(comment, { body }));
  comments.splice(comments.indexOf(comment), 1);
  return { status: 204 };
}

function answerChecks(hub: Hub, route: string, { output, ...fields }: Body): Reply {
  if (!hub.permissions.has("checks")) return FORBIDDEN;
  if (route.startsWith("GET /commits/")) return ok({ check_runs: hub.checkRuns });
  const { annotations = [], summary = "" } = output ?? {};
  const isBad = ({ path, start_line, title, message }: Annotation) =>
    !path || !(start_line >= 1) || title.length > 255 || Buffer.byteLength(message) > 65_536;
  if (annotations.length > 50 || annotations.some(isBad) || Buffer.byteLength(summary) > 65_535)
    return refuse(422, "Invalid request");
  if (route === "POST /check-runs") {
    hub.checkRuns.push({ ...fields, id: hub.checkRuns.length + 1, annotations });
    return { status: 201, body: hub.checkRuns.at(-1) };
  }
  const run = hub.checkRuns.find(({ id }) => route.endsWith(`/check-runs/${id}`))!;
  run.annotations.push(...annotations);
  return ok({ ...run, output: { annotations_count: run.annotations.length } });
}
