import type { Validator } from "../../config/gate.ts";
import { type FieldPath, fromJsonText, type Json, listAt, stringAt } from "../../support/json.ts";
import type { Finished } from "../../system/process.ts";

/** One thing that a validator objects to. */
export interface Complaint {
  /** Text that holds the name of the object's file, if the complaint is about one object. */
  readonly origin: string;
  readonly message: string;
  readonly path: FieldPath;
  readonly isWarning: boolean;
}

/** Undefined when the validator gave no verdict: it crashed, or failed without saying why. */
export function readComplaints(format: Validator["format"], { code, stdout }: Finished): Complaint[] | undefined {
  const text = stdout.toString();
  if (format === undefined || format === "lines") {
    if (code === 0) return [];
    const lines = text.split(/\r?\n/).filter((line) => line.trim());
    return code === 1 && lines.length > 0 ? lines.map((line) => complaint(line, line)) : undefined;
  }
  const report = fromJsonText(text);
  if (report === undefined) return undefined;
  const complaints = format === "conftest" ? ofConftest(report) : ofKubeconform(report);
  return code === 0 || complaints?.length ? complaints : undefined;
}

function ofConftest(report: Json): Complaint[] {
  return listAt(report).flatMap((result) =>
    ["failures", "warnings"].flatMap((list) =>
      listAt(result, list).map((item) => ({
        ...complaint(stringAt(result, "filename"), stringAt(item, "msg")),
        isWarning: list === "warnings",
      })),
    ),
  );
}

function ofKubeconform(report: Json): Complaint[] | undefined {
  const failures = listAt(report, "resources").filter((result) =>
    ["statusInvalid", "statusError"].includes(stringAt(result, "status") ?? ""),
  );
  // A schema that cannot be downloaded says nothing about the object.
  if (failures.some((result) => /^(failed|error while) downloading schema/.test(stringAt(result, "msg") ?? "")))
    return undefined;
  return failures.flatMap((result) => {
    const origin = stringAt(result, "filename");
    const errors = listAt(result, "validationErrors").map((error) => {
      const pointer = stringAt(error, "path") ?? "";
      const steps = pointer
        .split("/")
        .slice(1)
        .map((step) => (/^\d+$/.test(step) ? Number(step) : step.replaceAll("~1", "/").replaceAll("~0", "~")));
      return { ...complaint(origin, `${pointer || "/"}: ${stringAt(error, "msg")}`), path: steps };
    });
    return errors.length > 0 ? errors : [complaint(origin, stringAt(result, "msg"))];
  });
}

function complaint(origin = "", message = ""): Complaint {
  return { origin, message, path: [], isWarning: false };
}
