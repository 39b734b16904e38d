import { RefusedError } from "../../support/errors.ts";
import { shownUrl } from "../transport/failures.ts";

export interface RepositoryAddress {
  /** Host and port, as logins name it. */
  readonly registry: string;
  readonly name: string;
  readonly plainHttp: boolean;
}

// The grammar of the OCI distribution specification. Nothing that fits it can change the meaning of a URL.
const REGISTRY = /^(?:[a-z\d][a-z\d.-]*|\[[\da-f:]+\])(?::\d+)?$/;
const NAME_COMPONENT = /^[a-z\d]+(?:(?:\.|__?|-+)[a-z\d]+)*$/;
const TAG = /^\w[\w.-]{0,127}$/;
const DIGEST = /^(?:sha256:[\da-f]{64}|sha512:[\da-f]{128})$/;

export const DOCKER_HUB = "registry-1.docker.io";

export function parseAddress(url: string, options: { plainHttp?: boolean }): RepositoryAddress {
  const [first = "", ...rest] = url.replace(/^oci:\/\//, "").split("/");
  const [registry, components] = [canonicalRegistry(first), rest.filter(Boolean)];
  if (!REGISTRY.test(registry) || components.length === 0 || !components.every((part) => NAME_COMPONENT.test(part))) {
    throw new RefusedError(`${shownUrl(url)} is not a valid OCI repository`);
  }
  return { registry, name: components.join("/"), plainHttp: options.plainHttp ?? false };
}

export function canonicalRegistry(registry: string): string {
  return /^(?:index\.)?docker\.io$/i.test(registry) ? DOCKER_HUB : registry.toLowerCase();
}

export function shownAddress({ registry, name }: RepositoryAddress): string {
  return `oci://${registry}/${name}`;
}

export function isTag(text: string): boolean {
  return TAG.test(text);
}

export function isDigest(text: string): boolean {
  return DIGEST.test(text);
}
