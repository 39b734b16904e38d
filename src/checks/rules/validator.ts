import type { Validator } from "../../config/gate.ts";
import type { App } from "../../model/fleet.ts";
import type { Severity } from "../../model/rules.ts";
import { resourcesOf } from "../../queries/change.ts";
import { describe } from "../../queries/describe.ts";
import { NotEvaluatedError } from "../../support/errors.ts";
import type { Observation, Rule, RuleContext } from "../rule.ts";
import { isInScope } from "../scope.ts";
import { sentences } from "../sentences.ts";

// Runs the config's validators, such as conftest, on an Application's objects.

export const rule: Rule = {
  async inspect(app, context) {
    const target = { instance: app.instance.name, application: app.name, environment: app.environment };
    const validators = (context.config.validators ?? []).filter((validator) => isInScope(validator, target));
    return (await Promise.all(validators.map((validator) => validate(app, validator, context)))).flat();
  },
};

async function validate(
  app: App,
  validator: Validator,
  { instance, change, host }: RuleContext,
): Promise<Observation[]> {
  const resources = (await resourcesOf(app))?.filter(({ hooks }) => !hooks.includes("Skip"));
  if (!resources?.length) return [];
  const { name, severity = "error" } = validator;
  const whole = { definition: app.definition, path: [] };
  const unanswered = (level: Severity, ...why: string[]): Observation[] => {
    const message = sentences(`The validator ${name} did not judge this Application`, ...why);
    return [
      {
        rule: "not-evaluated",
        severity: level,
        message,
        identity: `validator ${name}`,
        owner: app,
        subject: whole,
        new: true,
      },
    ];
  };
  if (validator.needsNetwork && host.offline) return unanswered("notice", "It needs the network");

  const { runValidator } = await import("../validators/execute.ts");
  try {
    const complaints = await runValidator(validator, {
      app,
      resources,
      host,
      trusted: (change?.base ?? instance).snapshot,
    });
    return complaints.map(({ resource, message, path, isWarning }) => ({
      rule: "validator",
      severity: isWarning && severity === "error" ? "warning" : severity,
      message: `${name}${resource ? ` on ${describe(resource)}` : ""}: ${message}`,
      identity: [name, resource?.id, message].join("\n"),
      owner: app,
      subject: resource ? { app, resource, path } : whole,
    }));
  } catch (error) {
    if (!(error instanceof NotEvaluatedError)) throw error;
    // An advisory validator that is broken should not stop more than it could when it works.
    return unanswered(severity, error.message, error.remedy);
  }
}
