// GitLab's REST API v4: merge requests, their notes and their discussions.

import * as z from "zod/mini";
import { openApi } from "../github/client.ts";
import { explainFailure } from "../github/failure.ts";
import { SENT_ONCE } from "../github/retry.ts";
import { once } from "../support/memo.ts";
import type { Comments, Forge } from "./forge.ts";

const MergeRequest = z.object({
  description: z.nullable(z.string()),
  labels: z.array(z.string()),
  sha: z.string(),
  target_branch: z.string(),
  /** Empty for a moment after the merge request is opened. */
  diff_refs: z.nullish(z.object({ base_sha: z.nullish(z.string()), start_sha: z.nullish(z.string()) })),
});
const User = z.object({ id: z.number() });
const Notes = z.array(z.object({ id: z.number(), body: z.string(), author: User }));

export interface GitLabOptions {
  readonly apiUrl: string;
  /** The id of the project that the merge request goes into. */
  readonly project: string;
  /** An access token. Without one the job's token is used, which can read a merge request but cannot write to it. */
  readonly token: string | undefined;
  readonly jobToken: string;
  readonly fetch: unknown;
}

export function openGitLabForge({ apiUrl, project, token, jobToken, fetch }: GitLabOptions, number: number): Forge {
  const login = token === undefined ? { "job-token": jobToken } : { authorization: `Bearer ${token}` };
  const api = openApi({ apiUrl, fetch, headers: { accept: "application/json", ...login } });
  const path = `/projects/${encodeURIComponent(project)}/merge_requests/${number}`;
  const mergeRequest = async () => MergeRequest.parse((await api.request(`GET ${path}`)).data);
  const ownId = once(async () => User.parse((await api.request("GET /user")).data).id);
  const comments: Comments = {
    async list(marker) {
      // Oldest first, so that a new note does not push another across a page's end.
      const notes = Notes.parse(await api.paginate(`GET ${path}/notes`, { sort: "asc", per_page: 100 }));
      const marked = notes.filter(({ body }) => body.startsWith(marker));
      const own = marked.length > 0 ? await ownId() : undefined;
      return marked.filter(({ author }) => author.id === own);
    },
    create: (body) => api.request(`POST ${path}/notes`, { body: inert(body), request: SENT_ONCE }),
    update: (id, body) => api.request(`PUT ${path}/notes/${id}`, { body: inert(body) }),
    delete: (id) => api.request(`DELETE ${path}/notes/${id}`),
  };
  return {
    async read() {
      const { description, labels, sha, target_branch, diff_refs } = await mergeRequest();
      return {
        description: description ?? "",
        labels,
        commit: sha,
        targetBranch: target_branch,
        mergeBase: diff_refs?.base_sha ?? undefined,
      };
    },
    comments,
    suggestions: {
      // A thread's notes are listed and deleted like any other.
      ...comments,
      async create(body, { commit, file, line }) {
        const commits = { ...(await mergeRequest()).diff_refs, head_sha: commit };
        const position = { position_type: "text", ...commits, old_path: file, new_path: file, new_line: line };
        await api.request(`POST ${path}/discussions`, { body: inert(body), position, request: SENT_ONCE });
      },
    },
    explain: (error) =>
      token === undefined
        ? "the job's own token cannot write to a merge request. Set WETDIFF_TOKEN to an access token with the scope `api`."
        : explainFailure(error, "api", "GitLab"),
  };
}

/** GitLab takes a line that starts with a slash, such as `/merge`, for a command from the note's author. */
function inert(body: string): string {
  return body.replace(/^\//gm, " /");
}
