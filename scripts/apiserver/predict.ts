import { problemsOf, servingOf, updateProblemsOf } from "../../src/kubernetes/server/index.ts";
import { describeProblem } from "../../src/kubernetes/server/problem.ts";
import { appliedAnnotationBytes, MAX_ANNOTATION_BYTES } from "../../src/kubernetes/server/size.ts";
import type { Trial, Verdict } from "./apply.ts";

/** wetdiff's verdict on a trial. */
export async function predict({ object, before, method, crd }: Trial, kubeVersion: string): Promise<Verdict> {
  const request = { kubeVersion, method, crd };
  const serving = servingOf(object, request);
  if (serving.status === "not-served") return serving.reason;
  if (method === "client-side" && appliedAnnotationBytes(object) > MAX_ANNOTATION_BYTES) return "too large";
  const problems = [
    ...((await problemsOf(object, { ...request, isNew: !before })) ?? []),
    ...(before ? await updateProblemsOf([before, object], request) : []),
  ];
  const refusal = problems.find(({ refused, isWaivedOver }) => refused && !(before && isWaivedOver?.(before, method)));
  return refusal && describeProblem(refusal, object);
}
