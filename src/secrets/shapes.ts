// What a value looks like. These tests tell a credential from a setting where its key does not.

const KEYWORD = /^(?:true|false|null|none|nil|yes|off|auto|enabled|disabled|required|optional|default|string)$/i;
/** The choices that Kubernetes' own fields offer in most workloads. */
const KUBERNETES_CHOICE =
  /^(?:IfNotPresent|OnFailure|RollingUpdate|OnDelete|OrderedReady|ScheduleAnyway|DoNotSchedule|(?:Prefer)?NoSchedule|NoExecute|NotIn|DoesNotExist|RuntimeDefault|ClusterFirst|ClusterIP|NodePort|LoadBalancer|ImplementationSpecific|Read(?:Write|Only)(?:Once|Many)|FallbackToLogsOnError)$/;
/** What a template, a shell, Argo CD or a secrets plugin replaces, and our own marks. */
const PLACEHOLDER =
  /\{\{.{0,300}?\}\}|\$(?:__\w+)?\{[^}]{1,200}\}|\$\(\w+\)|(?<!\S)\$(?:[A-Z_]+\d?|[a-z][a-zA-Z]*|\w+[-_.:][\w.:-]+)$|<(?:path:[^>]+|[A-Za-z_ -]+)>|^(?:vault:|ref\+\w+:|op:\/\/).*|\((?:hidden|random)[^)]*\)?/g;
/** Default passwords, which are also the names of users, roles and programs. */
const COMMON_WORD =
  /^(?:admin|administrator|root|user|guest|test|demo|example|password|secret|token|changeme|operator|monitoring|system|public|local|development|staging|production|postgres|postgresql|mysql|mariadb|mongo|mongodb|redis|rabbitmq|kafka|elastic|grafana|prometheus|minio|keycloak|argocd)$/i;
/** Ordinary words that have digits in them. */
const TECHNICAL_WORD = /k[038]s|s3|ec2|x509|oauth2|auth0|base64|sha\d+|log4j|neo4j|route53|ipv[46]|utf8|i18n|e2e/gi;
const API_VERSION = /\bv\d+(?:(?:alpha|beta)\d+)?\b/g;
const CAMEL_CASE = /^[a-z]{0,24}(?:[A-Z]+[a-z]{2,24})*[A-Z]*$/;

const HOST = String.raw`(?:[a-z\d-]+\.)+[a-z]{2,}\.?(?::\d+)?|[a-z\d.-]*:\d{2,5}|\d+(?:\.\d+){3}(?:/\d+)?`;
const HOSTS = new RegExp(`^(?:[a-z.]+@)?(?:${HOST})(?:,(?:${HOST}))*$`);
const NUMBER_OR_VERSION = /^(?:\d{1,7}|(?:\d+(?:[a-z]{1,2}|[KMGT]i?B?|%))+|v?\d+(?:\.\d+)+(?:-[a-z]+[.\d]*)?)$/;
const URL_OR_PATH = /^(?:[a-z][a-z\d+:]*:\/\/[\w.:,-]+|\.{0,2}(?=\/))([/?].*)?$/;

/** It stands for a value, switches something on or off, or picks one of a few choices. */
export function isPlaceholder(text: string): boolean {
  const rest = text.replace(PLACEHOLDER, "");
  return (
    KEYWORD.test(text) ||
    KUBERNETES_CHOICE.test(text) ||
    (rest !== text && /^(?:Bearer|Basic)?[\sa-z_.:/@"'-]*$/.test(rest))
  );
}

/** One word or a small number, which any manifest may hold by chance. */
export function isWord(text: string): boolean {
  return /^(?:[A-Za-z][a-z]{0,14}|[A-Z]{1,11}|[\d.]{1,7}|\w{1,5})$/.test(text);
}

export function isCommonWord(text: string): boolean {
  return COMMON_WORD.test(text) || /^[\d.]{1,7}$/.test(text);
}

/** Words and nothing else, such as `db-credentials`, `DB_PASSWORD`, `tls.crt` or `prod/app1/db`. */
export function isName(text: string): boolean {
  const plain = text.replace(TECHNICAL_WORD, "").replace(API_VERSION, "");
  const words = (text.includes("/") ? plain.replace(/\d{1,2}\b/g, "") : plain).split(/[-_./]/);
  return text.length <= 253 && words.every((word) => CAMEL_CASE.test(word));
}

/** A name with a digest after it, as generated Secrets have. */
export function isGeneratedName(text: string): boolean {
  const [, stem] = /^([a-z\d.-]+)-(?:[\da-f]{6,10}|[bcdfghkmt2456789]{10})$/.exec(text) ?? [];
  return stem !== undefined && isName(stem);
}

/** A URL or an absolute path, with no login and nothing in it that could be a token. */
export function isPlainLocation(text: string): boolean {
  const match = URL_OR_PATH.exec(text);
  return match !== null && !/[?&;](?:pass|pwd|token)/i.test(text) && isName((match[1] ?? "").replace(/[?&=]/g, "/"));
}

/** A number, quantity, version, host, e-mail address, plain URL or path. */
export function isSettingValue(text: string): boolean {
  return text.length <= 500 && (NUMBER_OR_VERSION.test(text) || HOSTS.test(text) || isPlainLocation(text));
}

/** Whether it has a run of letters and digits that is no word of any language, as keys and tokens do. */
export function hasRandomWord(text: string): boolean {
  return (text.replace(TECHNICAL_WORD, " ").match(/[A-Za-z\d]{7,}/g) ?? []).some((word) =>
    /\d/.test(word) ? /\d[A-Za-z]/.test(word) && /(?:[A-Za-z]\d*){4}/.test(word) : word.length >= 16 && !isName(word),
  );
}

/** Too long and too odd to be a part of any ordinary word or name. */
export function isUnmistakable(text: string): boolean {
  return text.length >= 10 && (hasRandomWord(text) || (text.length >= 12 && /\d{3}/.test(text) && /[a-z]/i.test(text)));
}
