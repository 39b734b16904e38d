// Prints the plan of the example's pull request. Arguments go to `wetdiff diff`.
import { planExample } from "./demo/plan.mjs";
import { providePrograms } from "./setup/index.mjs";
import { RENDERERS } from "./setup/programs.mjs";

for (const problem of await providePrograms(RENDERERS)) console.error(problem);
process.exitCode = planExample(process.argv.slice(2), { stdio: "inherit" }).status ?? 2;
