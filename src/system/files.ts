import fs from "node:fs/promises";
import { messageOf, UsageError } from "../support/errors.ts";

/** A file that the user named on the command line. */
export async function readTextFile(file: string): Promise<string> {
  try {
    return new TextDecoder().decode(await fs.readFile(file));
  } catch (cause) {
    throw new UsageError(`${file} cannot be read: ${messageOf(cause)}. Check the path.`, { cause });
  }
}
