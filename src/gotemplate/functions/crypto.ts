import { createCipheriv, createDecipheriv, createHash, createHmac, scryptSync } from "node:crypto";
import { fromBytes, toBytes } from "../bytes.ts";
import { fail } from "../errors.ts";
import { MAX_TEMPLATE_STEPS, spend } from "../limits.ts";
import { fn, type Functions, type Runtime } from "../signature.ts";
import type { TemplateFunction } from "../values.ts";
import { decodeBase64 } from "./encoding.ts";
import { randomBytes } from "./random.ts";

// Mirrors sprig v3.3.0: crypto.go.

const BLOCK = 16;

// The Master Password algorithm's tables: the shapes of each type of password, and the characters of each class.
const PASSWORD_SHAPES = new Map([
  ["maximum", "anoxxxxxxxxxxxxxxxxx axxxxxxxxxxxxxxxxxno"],
  [
    "long",
    "CvcvnoCvcvCvcv CvcvCvcvnoCvcv CvcvCvcvCvcvno CvccnoCvcvCvcv CvccCvcvnoCvcv CvccCvcvCvcvno CvcvnoCvccCvcv " +
      "CvcvCvccnoCvcv CvcvCvccCvcvno CvcvnoCvcvCvcc CvcvCvcvnoCvcc CvcvCvcvCvccno CvccnoCvccCvcv CvccCvccnoCvcv " +
      "CvccCvccCvcvno CvcvnoCvccCvcc CvcvCvccnoCvcc CvcvCvccCvccno CvccnoCvcvCvcc CvccCvcvnoCvcc CvccCvcvCvccno",
  ],
  ["medium", "CvcnoCvc CvcCvcno"],
  ["short", "Cvcn"],
  ["basic", "aaanaaan aannaaan aaannaaa"],
  ["pin", "nnnn"],
]);
const ALPHABET = "AEIOUaeiouBCDFGHJKLMNPQRSTVWXYZbcdfghjklmnpqrstvwxyz";
const PASSWORD_CLASSES: Readonly<Record<string, string>> = {
  C: "BCDFGHJKLMNPQRSTVWXYZ",
  c: "bcdfghjklmnpqrstvwxyz",
  v: "aeiou",
  a: ALPHABET,
  n: "0123456789",
  o: "@&%?,=[]_:-+*$#!'^~;()/.",
  x: `${ALPHABET}0123456789!@#$%^&*()`,
};

export function cryptoFunctions(): Functions {
  const digest = (algorithm: string): TemplateFunction =>
    fn(["string"], (text) => createHash(algorithm).update(toBytes(text)).digest("hex"));
  return {
    sha1sum: digest("sha1"),
    sha256sum: digest("sha256"),
    sha512sum: digest("sha512"),
    adler32sum: fn(["string"], (text) => String(adler32(toBytes(text)))),
    bcrypt: fn(["string"], bcryptStandIn),
    htpasswd: fn(["string", "string"], (user, password) =>
      user.includes(":") ? `invalid username: ${user}` : `${user}:${bcryptStandIn(password)}`,
    ),
    encryptAES: fn(["string", "string"], encrypt),
    decryptAES: fn(["string", "string"], decrypt),
    derivePassword: fn(["uint32", "string", "string", "string", "string"], (counter, type, secret, user, site) =>
      derivePassword({ counter, type, secret, user, site }),
    ),
  };
}

function adler32(bytes: Buffer): number {
  let [low, high] = [1, 0];
  for (const byte of bytes) {
    low = (low + byte) % 65521;
    high = (high + low) % 65521;
  }
  return high * 65536 + low;
}

/** Argo CD salts afresh on each pass, so no value is the right one. This has the shape, and changes with the password. */
function bcryptStandIn(password: string): string {
  const bytes = toBytes(password);
  if (bytes.length > 72) return "failed to encrypt string with bcrypt: bcrypt: password length exceeds 72 bytes";
  return `$2a$10$${createHash("sha512").update(bytes).digest("base64").replaceAll("+", ".").slice(0, 53)}`;
}

/** sprig derives no key: it pads or cuts the password. */
function aesKey(password: string): Buffer {
  return Buffer.concat([toBytes(password)], 32);
}

function encrypt(password: string, text: string, runtime: Runtime): string {
  if (!text) return "";
  const vector = randomBytes(BLOCK, runtime);
  const cipher = createCipheriv("aes-256-cbc", aesKey(password), vector);
  return Buffer.concat([vector, cipher.update(toBytes(text)), cipher.final()]).toString("base64");
}

/** The padding is not verified, so a wrong password may give garbage rather than an error. */
function decrypt(password: string, text: string): string {
  if (!text) return "";
  const bytes = decodeBase64(text);
  if (bytes.length <= BLOCK || bytes.length % BLOCK) fail("input not full blocks");
  const decipher = createDecipheriv("aes-256-cbc", aesKey(password), bytes.subarray(0, BLOCK)).setAutoPadding(false);
  const padded = decipher.update(bytes.subarray(BLOCK));
  const length = padded.length - padded.readUInt8(padded.length - 1);
  return length < 0 ? fail("slice bounds out of range") : fromBytes(padded.subarray(0, length));
}

function derivePassword(input: { counter: number; type: string; secret: string; user: string; site: string }): string {
  const shapes = PASSWORD_SHAPES.get(input.type)?.split(" ");
  if (!shapes) return `cannot find password template ${input.type}`;
  // scrypt is slow by design.
  spend(MAX_TEMPLATE_STEPS / 20);
  const key = scryptSync(toBytes(input.secret), scoped(input.user), 64, { N: 32768, r: 8, p: 2, maxmem: 2 ** 26 });
  const seed = createHmac("sha256", key).update(scoped(input.site)).update(uint32(input.counter)).digest();
  const shape = shapes[seed.readUInt8(0) % shapes.length] ?? "";
  return shape.replace(/./g, (name, index: number) => {
    const characters = PASSWORD_CLASSES[name] ?? "";
    return characters.charAt(seed.readUInt8(index + 1) % characters.length);
  });
}

function scoped(name: string): Buffer {
  const bytes = toBytes(name);
  return Buffer.concat([Buffer.from("com.lyndir.masterpassword"), uint32(bytes.length), bytes]);
}

function uint32(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}
