/**
 * What a key's name says about its value. `credential-or-name` is for keys such as `secret` and `key`, under which one
 * chart takes a credential and another the name of a Secret or of its entry.
 */
export type KeyRole = "credential" | "credential-or-name" | "setting" | "unknown";

/** A quick test: a text that does not match holds no key that names a credential, and no login. */
export const MAY_NAME_CREDENTIAL =
  /pass|pw|secret|stringData|token|key|cred|auth|salt|dsn|webhook|connection|bearer|basic|dockerconfig|(?:pin|pat|psk)(?:value)?(?![a-z])|:[^\s@]{1,200}@/i;

// These are matched against a key's words, in lower case with a space between them.
const NAMES_SECRET_OBJECT =
  /\bexisting\b.*\b(?:secret|key)s?$|\b(?:pull|tls|cert|ca) secrets?$|\b(?:topology|public) key$/;
const CREDENTIAL = endingIn(
  "[a-z]*(?:password|passwd|passphrase|token)|pass|requirepass|pwd|pw|pin|pat|psk|salt",
  "(?:api|access|account|app|auth|encryption|licen[cs]e|master|private|signing) ?key",
  "(?:app|client|consumer|cookie|jwt|session|shared|signing) ?secret",
);
const URL_WITH_CREDENTIAL = endingIn("dsn|webhook(?: url)?|connection string");
const SETTING = endingIn(
  "[a-z]*(?:name|namespace|host|file|path)s?|ids?|refs?|users?|login|email|from|to|owner|team|groups?|roles?|scopes?",
  "urls?|uri|endpoints?|address(?:es)?|addr|servers?|domains?|ports?|scheme|protocol|issuer|audience|dir|directory",
  "database|db|schema|table|bucket|queue|topic|channel|index|prefix|suffix|region|zone|cluster|project|tenant|realm",
  "app|application|component|instance|service|account|container|job|tier|env|environment|stage|release|of|by",
  "image|repository|registry|chart|tag|version|revision|branch|kind|type|class|mode|method|provider|driver|backend",
  "enabled|level|format|policy|strategy|algorithm|length|size|timeout|ttl|interval|labels?|selector|header|description",
);
const CREDENTIAL_OR_NAME =
  /password|passwd|secret|token|credential|\bcreds\b|\bkey\b|\bkeys$|(?:^|(?:basic|http|proxy|redis) )auth$|\b(?:authorization|dockerconfigjson)$/;

export function roleOfKey(key: string): KeyRole {
  const words = key
    .replace(/(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/g, " ")
    .toLowerCase()
    .replace(/[^a-z]+/g, " ")
    .trim()
    .replace(/ value$/, "");
  if (NAMES_SECRET_OBJECT.test(words)) return "setting";
  if (CREDENTIAL.test(words)) return "credential";
  if (URL_WITH_CREDENTIAL.test(words)) return "credential-or-name";
  if (SETTING.test(words)) return "setting";
  return CREDENTIAL_OR_NAME.test(words) ? "credential-or-name" : "unknown";
}

const KEY_BEFORE = /(?:([\w./-]+)["']?\s*(?:=>|[:=>])\s*(?:[|>][-+]?\s+)?|(--[\w-]+)["']?(?:,|\s+-)?\s+)["']?$/;
const NAME_BEFORE_VALUE = /\b(?:name|key|path)["']?:\s*["']?([\w./-]+)["']?,?\s+["']?value["']?:\s*["']?$/;
const LONGEST_KEY = 120;

/**
 * The role of the key or flag whose value starts at this offset of a text, if there is one. For the `value` of an
 * environment variable or a parameter, its `name` counts. `outerKey` is the key that the text itself stands under.
 */
export function roleAt(text: string, start: number, outerKey: string): KeyRole | undefined {
  if (start === 0) return roleOfKey(outerKey);
  const before = text.slice(Math.max(0, start - LONGEST_KEY), start);
  const [, key, flag] = KEY_BEFORE.exec(before) ?? [];
  const name = key === "value" ? (NAME_BEFORE_VALUE.exec(before)?.[1] ?? outerKey) : (key ?? flag);
  return name === undefined ? undefined : roleOfKey(name);
}

function endingIn(...alternatives: readonly string[]): RegExp {
  return new RegExp(`\\b(?:${alternatives.join("|")})$`);
}
