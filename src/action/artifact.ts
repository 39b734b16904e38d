import path from "node:path";
import { DefaultArtifactClient } from "@actions/artifact";
import type { Job } from "./job.ts";

/** Uploads one file unzipped, so that a browser can open it, and gives its address. Import lazily: the client is large. */
export async function uploadFile(job: Job, file: string): Promise<string> {
  const client = new DefaultArtifactClient();
  const { id } = await client.uploadArtifact(path.basename(file), [file], path.dirname(file), { skipArchive: true });
  return `${job.runUrl}/artifacts/${id}`;
}
