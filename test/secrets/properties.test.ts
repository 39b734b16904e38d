import * as fc from "fast-check";
import { expect, test } from "vitest";
import { dumpYaml } from "../../src/kubernetes/yaml/index.ts";
import { MAY_NAME_CREDENTIAL, roleOfKey } from "../../src/secrets/keys.ts";
import { credentialsIn, secretValuesInObject } from "../../src/secrets/object-values.ts";
import { openRedactor, redactLogText } from "../../src/secrets/redact.ts";
import { secret } from "../support/review.ts";

const SEEDED = { seed: 13, numRuns: 500 };
const base64 = (text) => Buffer.from(text).toString("base64");
const asDiff = (value) => dumpYaml({ data: value }).replace(/^(?=.)/gm, "+");
const redactDiff = (values, diff) => openRedactor({ values })({ diff }).diff;

const odd = fc.string({ unit: fc.constantFrom(..."\"'\\:@/#%+&<>=!é日 "), maxLength: 3 });
// No escaping alters the two markers, so a copy that is left can be seen in any encoding but base64.
const password = fc
  .tuple(fc.stringMatching(/^[a-z]{4}$/), odd, fc.stringMatching(/^[a-z]{4}$/))
  .map(([first, middle, last]) => `Zq7${first}${middle}Xv9${last}`);

const goQuery = (text) => encodeURIComponent(text).replaceAll("%20", "+").replaceAll("'", "%27").replaceAll("!", "%21");
const goJson = (value) => JSON.stringify(value).replace(/[<>&]/g, (mark) => `\\u00${mark.charCodeAt(0).toString(16)}`);
const xml = (text) => text.replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`);

/** The forms in which a chart puts a password into a text. */
const EMBEDDINGS = {
  jdbc: (text) => `jdbc:postgresql://db:5432/app?user=app&password=${goQuery(text)}&ssl=true`,
  url: (text) => `postgres://app:${encodeURIComponent(text)}@db:5432/app`,
  dsn: (text) => `app:${text}@tcp(db:3306)/app`,
  odbc: (text) => `Server=db;Uid=app;Pwd=${text};`,
  json: (text) => goJson({ user: "app", password: text }),
  yaml: (text) => dumpYaml({ db: { password: text } }),
  singleQuoted: (text) => `password: '${text.replaceAll("'", "''")}'`,
  shell: (text) => `export PGPASSWORD='${text.replaceAll("'", "'\\''")}'`,
  envFile: (text) => `A=1\nDB_PASSWORD=${text}\nB=2\n`,
  xml: (text) => `<db><password>${xml(text)}</password></db>`,
  basicAuth: (text) => `Authorization: Basic ${base64(`app:${text}`)}`,
  dockerConfig: (text) => goJson({ auths: { "r.example.com": { auth: base64(`bot:${text}`) } } }),
};
const WRAPPINGS = {
  none: (text) => text,
  indented: (text) => `config:\n${text.replace(/^/gm, "    ")}\n`,
  quoted: (text) => goJson({ text }),
  base64: (text) => base64(text),
  base64AfterOne: (text) => base64(`\n${text}`),
  base64AfterTwo: (text) => base64(`#\n${text}`),
};
const oneOf = (table) => fc.constantFrom(...Object.keys(table));

/** Whether a marker is in a text, or in its base64 at any depth. */
function leaks(text, depth = 0) {
  const runs = depth < 3 ? (text.match(/[A-Za-z\d][A-Za-z\d+/]{7,}/g) ?? []) : [];
  return /Zq7|Xv9/.test(text) || runs.some((run) => leaks(Buffer.from(run, "base64").toString(), depth + 1));
}

test("a credential in a spec is hidden in every form in which a chart embeds it", () => {
  const forms = { ...EMBEDDINGS, glued: (text) => `prefix${text}suffix`, bare: (text) => text };
  fc.assert(
    fc.property(password, oneOf(forms), oneOf(WRAPPINGS), (text, embedding, wrapping) => {
      const diff = asDiff(WRAPPINGS[wrapping](forms[embedding](text)));
      const redacted = redactDiff(credentialsIn({ db: { password: text } }), diff);
      expect([leaks(diff), leaks(redacted)], redacted).toEqual([true, false]);
      expect(redacted.match(/^\+/gm)).toEqual(diff.match(/^\+/gm));
    }),
    SEEDED,
  );
});

test("a password that a Secret embeds in any form is hidden where it stands alone", () => {
  fc.assert(
    fc.property(password, oneOf(EMBEDDINGS), fc.boolean(), (text, embedding, isEncoded) => {
      const entry = EMBEDDINGS[embedding](text);
      const fields = isEncoded ? { data: { config: base64(entry) } } : { stringData: { config: entry } };
      const redacted = redactDiff(secretValuesInObject(secret("a", fields)), asDiff({ phrase: text }));
      expect(leaks(redacted), redacted).toBe(false);
    }),
    SEEDED,
  );
});

test("no ordinary word is cut, whatever part of it a Secret holds", () => {
  const word = fc.constantFrom(
    ..."admin namespace service monitor selector cluster postgres operator proxy".split(" "),
  );
  const capital = (text) => text[0].toUpperCase() + text.slice(1);
  const joins = [
    (a, b) => `${a}-${b}`,
    (a, b) => `${a}.${b}`,
    (a, b) => `${a}_${b}`,
    (a, b) => a + capital(b),
    (a, b) => a + b,
  ];
  const name = fc.tuple(word, word, fc.constantFrom(...joins)).map(([a, b, join]) => join(a, b));
  fc.assert(
    fc.property(fc.oneof(word, name), word, fc.constantFrom(...joins), (value, other, join) => {
      const stringData = { password: value, entry: value, "config.yaml": `by:\n- ${value}\n${value}: ${other}\n` };
      const [before, after] = [join(value, other), join(other, value)];
      const diff = asDiff({ name: value, [before]: {}, list: [before, after, `${value}s`], text: `the ${after} is` });
      expect(redactDiff(secretValuesInObject(secret("a", { stringData })), diff)).toBe(diff);
    }),
    SEEDED,
  );
});

test.each([
  ["+password: admin", "+password: (hidden)"],
  ["+- name: DB_PASSWORD\n+  value: admin", "+- name: DB_PASSWORD\n+  value: (hidden)"],
  ["+- --password\n+- admin", "+- --password\n+- (hidden)"],
  ["+dsn: admin:admin@tcp(db)/admin", "+dsn: admin:(hidden)@tcp(db)/admin"],
  [`+header: Basic ${base64("admin:admin")}`, "+header: Basic (hidden)"],
  ["+- name: DB_USER\n+  value: admin", undefined],
  ["+name: admin\n+view: admin\n+path: /admin\n+policy: g, ops, role:admin", undefined],
])("the password admin is hidden only where it is used as one: %j", (diff, expected) => {
  expect(redactDiff(["admin"], diff)).toBe(expected ?? diff);
});

test.each([
  [{ existingSecret: "db-creds-2", secretName: "tls-2024", passwordKey: "db-password", secretKey: "DB_PASSWORD" }],
  [{ tolerations: [{ key: "node-role.kubernetes.io/control-plane" }], topologyKey: "kubernetes.io/hostname" }],
  [{ password: "{{ .password }}", token: "${TOKEN}", apiKey: "<path:kv/data/app#key>", clientSecret: "$oidc.secret" }],
  [{ auth: { enabled: true, username: "app1", database: "orders_2" }, tokenTTL: "3600s", passCredentials: "true" }],
  [{ token: "$slack-token", header: "Bearer $api-token", password: "$__file{/etc/db}", backupSecret: "backup-3fa9c1" }],
  [{ prompt: "Enter your password (not your own)", command: "login --password-stdin" }],
  [{ secrets: [{ name: "db", key: "prod/app1/db" }], tokenFile: "/var/run/token", imagePullSecrets: ["ghcr-1"] }],
])("a reference, a placeholder or a setting in a spec is no credential: %j", (values) => {
  expect(credentialsIn(values)).toEqual([]);
});

test.each([
  ["https://ci:hunter2@git.example.com/x", "https://ci:(hidden)@git.example.com/x"],
  ["https://ci:a@b@git.example.com/x", "https://ci:(hidden)@git.example.com/x"],
  ["https://ci:ab/c@git.example.com/x", "https://ci:(hidden)@git.example.com/x"],
  ["https://ghp_16C7e42F292c69@github.com/x", "https://(hidden)@github.com/x"],
  ["redis://:hunter2@cache:6379", "redis://:(hidden)@cache:6379"],
  ["wrong type: map[password:hunter2 user:app]", "wrong type: map[password:(hidden) user:app]"],
  ["ssh://git@github.com:22/x oci://r.example.com:5000/x@sha256:ab12 postgres://app:$(PASSWORD)@db", undefined],
])("a log keeps no login: %s", (line, expected) => {
  expect(redactLogText(line)).toBe(expected ?? line);
});

test("the quick test passes every key that may name a credential, however its words are joined", () => {
  const words = "github pat pin psk pw salt dsn api key keys creds auth webhook url value dockerconfigjson".split(" ");
  const upper = (word: string) => word[0].toUpperCase() + word.slice(1);
  const keys = words
    .flatMap((first) => words.flatMap((second) => [[first], [first, second], [first, second, "value"]]))
    .flatMap((parts) => [
      parts.join("_").toUpperCase(),
      parts.join("-"),
      parts.map(upper).join(""),
      `${parts.join("_")}2`,
    ])
    .filter((key) => roleOfKey(key).startsWith("credential"));
  expect(keys).toContain("GITHUB_PAT");
  expect(keys.filter((key) => !MAY_NAME_CREDENTIAL.test(`${key}: x`))).toEqual([]);
});
