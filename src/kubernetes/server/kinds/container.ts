import { portName, syntax } from "../../names.ts";
import {
  all,
  atMostOneOf,
  between,
  type Check,
  each,
  exactlyOneOf,
  fields,
  forAll,
  forbidden,
  matches,
  notEmpty,
  notNegative,
  oneOf,
  positive,
  required,
  since,
  unique,
  when,
} from "../checks.ts";
import type { Field } from "../field.ts";
import { label, noBacksteps, portNumber, portNumberOrName, protocol, relativePath } from "./common.ts";
import { variable, variableSource } from "./environment.ts";
import { resources } from "./resources.ts";
import { containerSecurity } from "./security.ts";

// Mirrors Kubernetes v1.34: pkg/apis/core/validation/validation.go.

const headerName = syntax(Infinity, /^[-a-z0-9]+$/i, 'must be letters, digits and "-"');

const actions: Record<string, Check> = {
  exec: fields({ command: required() }),
  httpGet: fields({
    port: required(portNumberOrName),
    scheme: oneOf("HTTP", "HTTPS"),
    httpHeaders: each(fields({ name: required(matches(headerName)) })),
  }),
  tcpSocket: fields({ port: required(portNumberOrName) }),
};

const probe: Check = fields(
  {
    ...actions,
    grpc: fields({ port: required(portNumber) }),
    ...forAll("initialDelaySeconds timeoutSeconds periodSeconds successThreshold failureThreshold", notNegative),
    terminationGracePeriodSeconds: positive,
  },
  exactlyOneOf("exec", "httpGet", "tcpSocket", "grpc"),
);

const restartingProbe: Check = all(probe, (field) => {
  if ((field.at("successThreshold").number ?? 1) > 1) field.at("successThreshold").refuse("must be 1 in this probe");
});

const hook: Check = since(
  30,
  fields(
    { ...actions, sleep: fields({ seconds: sleepSeconds }) },
    exactlyOneOf("exec", "httpGet", "tcpSocket", "sleep"),
  ),
  fields(actions, exactlyOneOf("exec", "httpGet", "tcpSocket")),
);

function sleepSeconds(seconds: Field): void {
  const grace = seconds.nearestWith("containers").at("terminationGracePeriodSeconds").number ?? Infinity;
  between(seconds.release >= 33 ? 0 : 1)(seconds);
  if ((seconds.number ?? 0) > grace) seconds.refuse("must not be more than terminationGracePeriodSeconds");
}

const mount: Check = fields(
  {
    name: required(),
    mountPath: required(),
    ...forAll("subPath subPathExpr", relativePath),
    mountPropagation: notEmpty(oneOf("None", "HostToContainer", "Bidirectional")),
    recursiveReadOnly: since(31, notEmpty(oneOf("Disabled", "IfPossible", "Enabled"), recursiveNeedsReadOnly)),
  },
  atMostOneOf("subPath", "subPathExpr"),
);

function recursiveNeedsReadOnly(field: Field): void {
  if (!field.is("IfPossible", "Enabled")) return;
  if (!field.parent.at("readOnly").is(true)) field.refuse("needs readOnly: true");
  if (field.parent.at("mountPropagation").is("HostToContainer", "Bidirectional"))
    field.refuse("needs mountPropagation: None");
}

function bidirectionalNeedsPrivilege(container: Field): void {
  if (container.at("securityContext", "privileged").is(true)) return;
  for (const propagation of container.at("volumeMounts").pluck("mountPropagation")) {
    if (propagation.is("Bidirectional")) propagation.refuse("needs a privileged container");
  }
}

function devicesAvoidMounts(container: Field): void {
  const mounted = container.at("volumeMounts").textsAt("mountPath");
  for (const path of container.at("volumeDevices").pluck("devicePath")) {
    if (path.isSet && mounted.has(path.text)) path.refuse("is also a mountPath");
  }
}

const anyContainer: Check = fields(
  {
    name: required(label),
    image: required(),
    imagePullPolicy: oneOf("Always", "IfNotPresent", "Never"),
    terminationMessagePolicy: oneOf("File", "FallbackToLogsOnError"),
    ports: all(
      each(
        fields({ name: matches(portName), containerPort: required(portNumber), hostPort: between(0, 65535), protocol }),
      ),
      unique("name"),
    ),
    env: each(variable),
    envFrom: each(variableSource),
    resources,
    resizePolicy: since(
      33,
      all(
        each(
          fields({
            resourceName: required(oneOf("cpu", "memory")),
            restartPolicy: oneOf("NotRequired", "RestartContainer"),
          }),
        ),
        unique("resourceName"),
      ),
    ),
    volumeMounts: all(each(mount), unique("mountPath")),
    volumeDevices: all(
      each(fields({ name: required(), devicePath: required(noBacksteps) })),
      unique("name"),
      unique("devicePath"),
    ),
    securityContext: containerSecurity,
  },
  bidirectionalNeedsPrivilege,
  devicesAvoidMounts,
);

const longRunning: Check = fields({
  ...forAll("livenessProbe startupProbe", restartingProbe),
  readinessProbe: all(probe, fields({ terminationGracePeriodSeconds: forbidden("in a readiness probe") })),
  lifecycle: fields(forAll("postStart preStop", hook)),
});

const ownRestartPolicy: Check = since(35, notEmpty(oneOf("Always", "OnFailure", "Never")));

export const container: Check = all(
  anyContainer,
  longRunning,
  fields({ restartPolicy: since(34, ownRestartPolicy, notEmpty(forbidden("outside init containers"))) }),
);

export const initContainer: Check = all(
  anyContainer,
  fields({ restartPolicy: since(34, ownRestartPolicy, notEmpty(oneOf("Always"))) }),
  when(
    (field) => field.at("restartPolicy").is("Always"),
    longRunning,
    fields(
      forAll(
        "livenessProbe readinessProbe startupProbe lifecycle",
        forbidden("in an init container without restartPolicy: Always"),
      ),
    ),
  ),
);
