import { chromium, firefox } from "playwright-core";
import { which } from "./run.mjs";

/** Starts the Chromium or Firefox on PATH, which then makes no requests of its own. */
export function launchBrowser(name = "chromium") {
  const executablePath = which(name);
  if (!executablePath) throw new Error(`${name} is not on PATH. The test scripts of package.json install it.`);
  // This channel drives an ordinary Firefox, over WebDriver BiDi. The default needs Playwright's own build.
  // Playwright 1.65 sends a command that Firefox ESR 153 lacks, so package.json stays at 1.64.
  if (name === "firefox")
    return firefox.launch({
      executablePath,
      channel: "moz-firefox",
      firefoxUserPrefs: { "network.dns.disabled": true },
    });
  return chromium.launch({
    executablePath,
    args: ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND"],
  });
}
