import type { TextSpan } from "./encodings.ts";
import { isName, isPlaceholder } from "./shapes.ts";

/** A password may hold `@` or `/` unescaped. A colon before digits and a slash starts a port, and `@sha256:` a digest. */
const LOGIN = /:\/\/([^\s:/@"'<>]{0,300})(?::(?!\d*[/,?"'])([^\s"/]{1,500}|[^\s"@,]{1,500}))?@(?!sha256:)(?=[\w[$({])/g;

/** The passwords in a text's URLs, and the user names that are tokens. The `git@` of an SSH URL is neither. */
export function loginsIn(text: string): TextSpan[] {
  if (!text.includes("@")) return [];
  return [...text.matchAll(LOGIN)].flatMap(({ 1: user = "", 2: password = "", index }) => {
    const start = index + "://".length;
    const isToken = user.length >= 12 && !isName(user) && !isPlaceholder(user);
    // Documentation, such as a CRD's, writes `user:password@host`.
    const isPassword = !/^(?:pass(?:word)?|%s|\*+|)$/i.test(password) && !isPlaceholder(password);
    const passwordStart = start + user.length + 1;
    return [
      ...(isToken ? [{ start, end: start + user.length }] : []),
      ...(isPassword ? [{ start: passwordStart, end: passwordStart + password.length }] : []),
    ];
  });
}
