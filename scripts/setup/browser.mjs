import { chromium } from "playwright-core";
import { which } from "./run.mjs";

/** Starts the Chromium on PATH, which then makes no requests of its own. */
export function launchBrowser() {
  const executablePath = which("chromium");
  if (!executablePath) throw new Error("chromium is not on PATH. `npm test` installs it.");
  return chromium.launch({
    executablePath,
    args: ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND"],
  });
}
