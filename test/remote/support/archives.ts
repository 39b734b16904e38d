import { gzipSync } from "node:zlib";
import { Header } from "tar";

/** A gzipped tar archive whose paths are exactly these, however unsafe. */
export function tarball(entries: Record<string, string | Buffer | { link: string }>) {
  const blocks = Object.entries(entries).flatMap(([path, content]) => {
    const linkpath = typeof content === "object" && "link" in content ? content.link : undefined;
    const body = Buffer.from(linkpath ? "" : (content as string));
    const header = new Header({
      path,
      linkpath,
      size: body.length,
      mode: 0o755,
      type: linkpath ? "SymbolicLink" : "File",
    });
    header.encode();
    return [header.block, body, Buffer.alloc(-body.length & 511)];
  });
  return gzipSync(Buffer.concat([...blocks, Buffer.alloc(1024)]));
}

/** A chart whose one ConfigMap is named after it and shows its version. */
export function chartArchive(name: string, version: string) {
  return tarball({
    [`${name}/Chart.yaml`]: `apiVersion: v2\nname: ${name}\nversion: ${version}\n`,
    [`${name}/values.yaml`]: "colour: grey\n",
    [`${name}/templates/config.yaml`]: `apiVersion: v1
kind: ConfigMap
metadata: { name: ${name} }
data: { version: "{{ .Chart.Version }}", colour: "{{ .Values.colour }}" }
`,
  });
}

/** The files of a Helm repository, by path. `base` makes the index's addresses absolute. */
export function chartRepository(name: string, versions: string[], base = "") {
  const fileOf = (version: string) => `${name}-${version}.tgz`;
  const entries = versions.map(
    (version) => `  - { name: ${name}, version: "${version}", urls: ["${base}${fileOf(version)}"] }\n`,
  );
  return {
    "/index.yaml": `apiVersion: v1\nentries:\n  ${name}:\n${entries.join("")}`,
    ...Object.fromEntries(versions.map((version) => [`/${fileOf(version)}`, chartArchive(name, version)])),
  };
}
