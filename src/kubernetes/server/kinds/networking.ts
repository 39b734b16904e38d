import { dnsLabel, dnsLabelFromLetter, dnsSubdomain, portName, type Syntax } from "../../names.ts";
import { cidr, contains, parseCidr, parseIp } from "../addresses.ts";
import {
  all,
  atLeastOneOf,
  atMost,
  atMostOneOf,
  type Check,
  each,
  exactlyOneOf,
  exactlyWhen,
  fields,
  forAll,
  matches,
  notEmpty,
  oneOf,
  required,
  since,
} from "../checks.ts";
import type { Field } from "../field.ts";
import {
  domainPrefixedPath,
  label,
  labelSelector,
  maxLength,
  portNumber,
  portNumberOrName,
  protocol,
  segment,
  subdomain,
} from "./common.ts";

// Mirrors Kubernetes v1.34: pkg/apis/networking/validation/validation.go.

/** From 1.36 on, a Service's name may start with a digit. */
export const serviceName: Check = since(36, matches(dnsLabel), matches(dnsLabelFromLetter));

const hostName: Syntax = (host) => dnsSubdomain(host.replace(/^\*\./, "x."));
const objectReference: Check = fields({ apiGroup: notEmpty(subdomain), ...forAll("kind name", required(segment)) });

function backendPort(port: Field): void {
  const [name, number] = [port.at("name"), port.at("number")];
  if (name.isSet && number.number) number.refuse("must not be set together with name", "key");
  else if (name.isSet) matches(portName)(name);
  else if (number.number) portNumber(number);
  else port.refuse("must have a name or a number");
}

const backend: Check = fields(
  { service: fields({ name: required(serviceName), port: backendPort }), resource: objectReference },
  exactlyOneOf("service", "resource"),
);

function path(field: Field): void {
  const isLiteral = field.parent.at("pathType").is("Exact", "Prefix");
  if ((isLiteral || field.isSet) && !field.text.startsWith("/")) field.refuse('must start with "/"');
  if (isLiteral && /\/\/|\/\.\.?(\/|$)|%2f/i.test(field.text))
    field.refuse('must not hold "//", "/./", "/../" or "%2f"');
}

const rule: Check = fields({
  host: matches((host) => (parseIp(host) ? "must be a DNS name, not an IP address" : hostName(host))),
  http: fields({
    paths: required(
      each(
        fields({
          path,
          pathType: required(oneOf("Exact", "Prefix", "ImplementationSpecific")),
          backend: required(backend),
        }),
      ),
    ),
  }),
});

export const ingress: Check = fields(
  {
    spec: required(
      fields(
        {
          ingressClassName: notEmpty(subdomain),
          defaultBackend: backend,
          rules: each(rule),
          tls: each(fields({ hosts: each(matches(hostName)), secretName: subdomain })),
        },
        atLeastOneOf("rules", "defaultBackend"),
      ),
    ),
  },
  (field) => {
    const annotation = field.at("metadata", "annotations", "kubernetes.io/ingress.class");
    const className = field.at("spec", "ingressClassName");
    if (annotation.value !== undefined && className.isSet && annotation.value !== className.value) {
      annotation.refuseCreation("must be the same as spec.ingressClassName");
    }
  },
);

export const ingressClass: Check = fields({
  spec: required(
    fields({
      controller: required(domainPrefixedPath, maxLength(250)),
      parameters: all(
        objectReference,
        fields({ scope: notEmpty(oneOf("Cluster", "Namespace")), namespace: exactlyWhen("scope", "Namespace", label) }),
      ),
    }),
  ),
});

function exception(field: Field): void {
  const [outer, inner] = [parseCidr(field.parent.parent.at("cidr").text), parseCidr(field.text)];
  if (outer && inner && (!contains(outer, inner) || inner.prefix === outer.prefix))
    field.refuse("must lie strictly inside cidr");
}

const peer: Check = fields(
  {
    ...forAll("podSelector namespaceSelector", labelSelector),
    ipBlock: fields({ cidr: required(matches(cidr)), except: each(matches(cidr), exception) }),
  },
  atLeastOneOf("podSelector", "namespaceSelector", "ipBlock"),
  atMostOneOf("podSelector", "ipBlock"),
  atMostOneOf("namespaceSelector", "ipBlock"),
);

function endPort(field: Field): void {
  const start = field.parent.at("port").number;
  if (start === undefined) field.refuse("needs a port that is a number");
  else if ((field.number ?? start) < start) field.refuse("must not be less than port");
}

const policyRules: Check = each(
  fields({
    ...forAll("from to", each(peer)),
    ports: each(
      fields({ protocol: notEmpty(protocol), port: notEmpty(portNumberOrName), endPort: all(portNumber, endPort) }),
    ),
  }),
);

export const networkPolicy: Check = fields({
  spec: fields({
    podSelector: labelSelector,
    ...forAll("ingress egress", policyRules),
    policyTypes: all(atMost(2), each(oneOf("Ingress", "Egress"))),
  }),
});
