import { once } from "../support/memo.ts";
import type { GitHub } from "./client.ts";
import { readPullRequest } from "./pull-request.ts";
import { writeOnce } from "./retry.ts";

const WORKFLOW_BOT = "github-actions[bot]";

export interface Comment {
  readonly pullRequest: number;
  /** Tells one job's comment from another's. */
  readonly id: string;
  /** The head commit that the text is about. */
  readonly commit: string;
  /** When the run started, in epoch milliseconds. It orders runs for one commit, as after an edited description. */
  readonly started: number;
  readonly text: string;
  /** Without it, the text only replaces an earlier comment. */
  readonly create: boolean;
}

interface Stored {
  readonly id: number;
  readonly started: number;
}

/** Keeps one comment up to date. `superseded`: a later commit or run owns it now. */
export async function publishComment(github: GitHub, comment: Comment): Promise<"written" | "superseded" | "needless"> {
  const { api, repository } = github;
  const login = once(() => ownLogin(github));
  const find = (): Promise<Stored | undefined> => findComment(github, comment, login);
  const [stored, current] = await Promise.all([find(), readPullRequest(github, comment.pullRequest)]);
  if (current.commit !== comment.commit || (stored && stored.started > comment.started)) return "superseded";

  const body = `${markerOf(comment)}${comment.started} -->\n${comment.text}`;
  if (stored) await api.issues.updateComment({ ...repository, comment_id: stored.id, body });
  else if (!comment.create) return "needless";
  else {
    const fields = { ...repository, issue_number: comment.pullRequest, body };
    await writeOnce<unknown>({ write: (request) => api.issues.createComment({ ...fields, request }), find });
  }
  return "written";
}

function markerOf({ id }: Comment): string {
  return `<!-- wetdiff id=${encodeURIComponent(id)} started=`;
}

/** Anyone can paste a marker, so the author must be this token's too. */
async function findComment(
  { api, repository }: GitHub,
  comment: Comment,
  login: () => Promise<string>,
): Promise<Stored | undefined> {
  const marker = markerOf(comment);
  const query = { ...repository, issue_number: comment.pullRequest, per_page: 100 };
  for await (const page of api.paginate.iterator(api.issues.listComments, query)) {
    for (const { id, body, user } of page.data) {
      if (!body?.startsWith(marker)) continue;
      const own = await login();
      if (user?.login !== own && user?.login !== `${own}[bot]`) continue;
      return { id, started: Number.parseInt(body.slice(marker.length)) };
    }
  }
  return undefined;
}

/** REST's `/user` refuses an app's token, but GraphQL answers for every kind. */
async function ownLogin({ api }: GitHub): Promise<string> {
  try {
    return (await api.graphql<{ viewer: { login: string } }>("query { viewer { login } }")).viewer.login;
  } catch {
    return WORKFLOW_BOT;
  }
}
