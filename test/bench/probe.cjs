// Loaded into the measured program, and into each of its threads. As it ends, it adds a line to the file that the benchmark names.
const channels = require("node:diagnostics_channel");
const fs = require("node:fs");

let processes = 0;
channels.subscribe("child_process", ({ process: child }) => {
  processes++;
  // A launcher stands for the first renderer that it starts. Each later request to it starts another.
  child.once("spawn", () => {
    if (child.spawnfile !== "/bin/sh") return;
    const write = child.stdin.write.bind(child.stdin);
    child.stdin.write = (request) => {
      processes++;
      return write(request);
    };
  });
});
process.on("exit", () => {
  const { maxRSS } = process.resourceUsage();
  fs.appendFileSync(process.env.BENCH_PROBE_FILE, `${JSON.stringify({ processes, kibibytes: maxRSS })}\n`);
});
