import { createHash } from "node:crypto";
import { isIP } from "node:net";
import { fromBytes } from "../bytes.ts";
import { fail } from "../errors.ts";
import { formatValue } from "../format/value.ts";
import { fn, type Functions, type Runtime } from "../signature.ts";
import { type Methods, Struct, type Value } from "../values.ts";
import { decodeBase64 } from "./encoding.ts";
import { randomBytes } from "./random.ts";

// Mirrors sprig v3.3.0: crypto.go.

const KEY_LABELS = new Map([
  ["", "RSA PRIVATE KEY"],
  ["rsa", "RSA PRIVATE KEY"],
  ["dsa", "DSA PRIVATE KEY"],
  ["ecdsa", "EC PRIVATE KEY"],
  ["ed25519", "PRIVATE KEY"],
]);

interface Request {
  readonly name: string;
  readonly days: number;
  readonly addresses?: readonly Value[];
  readonly hosts?: readonly Value[];
  readonly key?: string;
}

/**
 * Argo CD makes new keys on each pass, so no value is the right one. These are PEM blocks that hold no real key: the
 * same on every run, and different when the arguments are.
 */
export function certificateFunctions(): Functions {
  const subject = ["string", "[]interface {}", "[]interface {}", "int"] as const;
  return {
    genPrivateKey: fn(["string"], generateKey),
    genCA: fn(["string", "int"], (name, days, runtime) => issue({ name, days }, runtime)),
    genCAWithKey: fn(["string", "int", "string"], (name, days, key, runtime) => issue({ name, days, key }, runtime)),
    genSelfSignedCert: fn(subject, (name, addresses, hosts, days, runtime) =>
      issue({ name, addresses, hosts, days }, runtime),
    ),
    genSelfSignedCertWithKey: fn([...subject, "string"], (name, addresses, hosts, days, key, runtime) =>
      issue({ name, addresses, hosts, days, key }, runtime),
    ),
    genSignedCert: fn([...subject, "sprig.certificate"], (name, addresses, hosts, days, _signer, runtime) =>
      issue({ name, addresses, hosts, days }, runtime),
    ),
    genSignedCertWithKey: fn(
      [...subject, "sprig.certificate", "string"],
      (name, addresses, hosts, days, _signer, key, runtime) => issue({ name, addresses, hosts, days, key }, runtime),
    ),
    buildCustomCert: fn(["string", "string"], (encodedCertificate, encodedKey) => {
      const certificate = checkPem(fromBytes(decodeBase64(encodedCertificate)), "CERTIFICATE");
      return new Certificate(certificate, checkPem(fromBytes(decodeBase64(encodedKey)), "PRIVATE KEY"));
    }),
  };
}

function generateKey(type: string, runtime: Runtime): string {
  const label = KEY_LABELS.get(type);
  return label ? pem(label, randomBytes(48, runtime)) : `Unknown type ${type}`;
}

function issue(request: Request, runtime: Runtime): Certificate {
  const { name, days, addresses = [], hosts = [] } = request;
  for (const address of addresses) {
    if (typeof address !== "string" || !isIP(address)) fail(`error parsing ip: ${formatValue(address)}`);
  }
  if (hosts.some((host) => typeof host !== "string")) fail("error processing alternate dns name: not a string");
  const key = request.key === undefined ? generateKey("rsa", runtime) : checkPem(request.key, "PRIVATE KEY");
  const digest = createHash("sha384").update(formatValue([name, days, addresses, hosts, key]));
  return new Certificate(pem("CERTIFICATE", digest.digest()), key);
}

function pem(label: string, bytes: Buffer): string {
  return `-----BEGIN ${label}-----\n${bytes.toString("base64")}\n-----END ${label}-----\n`;
}

function checkPem(text: string, label: string): string {
  return new RegExp(`^-----BEGIN (?:\\w+ )?${label}-----`, "m").test(text) ? text : fail("no PEM data in input");
}

class Certificate extends Struct {
  readonly type = "sprig.certificate";
  readonly kind = "struct";
  private readonly certificate: string;
  private readonly key: string;

  constructor(certificate: string, key: string) {
    super();
    this.certificate = certificate;
    this.key = key;
  }

  toString(): string {
    return `{${this.certificate} ${this.key}}`;
  }

  toData(): Value {
    return { Cert: this.certificate, Key: this.key };
  }

  override methods(): Methods {
    return { Cert: fn([], () => this.certificate), Key: fn([], () => this.key) };
  }
}
