import { UsageError } from "../support/errors.ts";
import type { GitHub } from "./client.ts";

/**
 * The files of a finished run's artifact, by name, or none if it has no such artifact. This API serves every version of
 * actions/upload-artifact, on Enterprise Server too.
 */
export async function downloadArtifact(
  { api, repository }: GitHub,
  { runId, name, maxBytes }: { readonly runId: number; readonly name: string; readonly maxBytes: number },
): Promise<Record<string, Uint8Array>> {
  const { data } = await api.actions.listWorkflowRunArtifacts({ ...repository, run_id: runId, name });
  const [newest] = data.artifacts.sort((a, b) => b.id - a.id);
  if (!newest) return {};
  const tooLarge = new UsageError(`The artifact ${name} holds over ${maxBytes} bytes.`);
  if (newest.size_in_bytes > maxBytes) throw tooLarge;
  const archive = await api.actions.downloadArtifact({ ...repository, artifact_id: newest.id, archive_format: "zip" });
  const { unzipSync } = await import("fflate");
  let bytes = 0;
  return unzipSync(new Uint8Array(archive.data as ArrayBuffer), {
    filter({ size, originalSize }) {
      bytes += Math.max(size, originalSize);
      if (bytes > maxBytes) throw tooLarge;
      return true;
    },
  });
}
