import { all, type Check, each, fields, forAll, forbidden, oneOf, required, siblingIs, when } from "../checks.ts";
import { labelSelector, segment, subdomain } from "./common.ts";

// Mirrors Kubernetes v1.34: pkg/apis/rbac/validation/validation.go.

const GROUP = "rbac.authorization.k8s.io";

const resourceRule: Check = fields(forAll("verbs apiGroups resources", required()));
const urlRule: Check = fields({
  verbs: required(),
  ...forAll("apiGroups resources resourceNames", forbidden("beside nonResourceURLs")),
});

export const role: Check = fields({
  rules: each(
    when((rule) => rule.at("nonResourceURLs").isSet, fields({ nonResourceURLs: forbidden("in a Role") }), resourceRule),
  ),
});

export const clusterRole: Check = fields({
  rules: each(when((rule) => rule.at("nonResourceURLs").isSet, urlRule, resourceRule)),
  aggregationRule: fields({ clusterRoleSelectors: required(each(labelSelector)) }),
});

function binding(options: { roleKinds: string[]; accountNamespace: Check }): Check {
  const isAccount = siblingIs("kind", "ServiceAccount");
  return fields({
    roleRef: required(
      fields({ apiGroup: oneOf(GROUP), kind: required(oneOf(...options.roleKinds)), name: required(segment) }),
    ),
    subjects: each(
      fields({
        kind: required(oneOf("ServiceAccount", "User", "Group")),
        name: required(when(isAccount, subdomain)),
        apiGroup: when(isAccount, forbidden("for a ServiceAccount"), oneOf(GROUP)),
        namespace: when(isAccount, options.accountNamespace),
      }),
    ),
  });
}

export const roleBinding: Check = binding({ roleKinds: ["Role", "ClusterRole"], accountNamespace: all() });
export const clusterRoleBinding: Check = binding({ roleKinds: ["ClusterRole"], accountNamespace: required() });
