import type { Observer } from "../model/host.ts";
import { printable } from "../report/printable.ts";
import { redactLogText } from "../secrets/index.ts";

const BAR_WIDTH = 24;
const REDRAW_MS = 100;

/** A progress bar on a terminal, and nothing anywhere else. A run that ends at once never shows it. */
export function openProgress(stream: NodeJS.WriteStream): Observer & { close(): void } {
  let [announced, done, latest] = [0, 0, ""];
  const erase = "\r\u001b[K";
  const draw = (): void => {
    const filled = Math.round((BAR_WIDTH * done) / Math.max(1, announced));
    const line = `${"█".repeat(filled)}${"░".repeat(BAR_WIDTH - filled)} ${done}/${announced} ${printable(redactLogText(latest)).replaceAll("\n", " ")}`;
    stream.write(erase + line.slice(0, (stream.columns || 80) - 1));
  };
  const timer = stream.isTTY ? setInterval(draw, REDRAW_MS).unref() : undefined;
  return {
    task(stage, subject) {
      announced++;
      return () => {
        done++;
        latest = `${stage} ${subject}`;
      };
    },
    close() {
      clearInterval(timer);
      if (timer) stream.write(erase);
    },
  };
}
