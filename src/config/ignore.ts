import * as z from "zod/mini";

function key<T extends z.ZodMiniType>(type: T, description: string): z.ZodMiniOptional<T> {
  return z.optional(type).check(z.describe(description));
}

const Pointer = z.string().check(z.regex(/^\//, 'expected a JSON pointer such as "/metadata/labels/build"'));

/** Changes to fold in the reports. Checks still see them. With no pointer or expression, it folds whole objects. */
export const IgnoreRule = z.strictObject({
  applications: key(z.array(z.string()), "Globs of Application names, bare or as `instance/name`. Default: all."),
  group: key(z.string(), "A glob of API groups."),
  kind: key(z.string(), "A glob of kinds."),
  name: key(z.string(), "A glob of object names."),
  jsonPointers: key(z.array(Pointer), "The fields to fold, as in `ignoreDifferences`. Default: the whole object."),
  jqPathExpressions: key(z.array(z.string()), "Further fields to fold, as in `ignoreDifferences`."),
});
export type IgnoreRule = z.infer<typeof IgnoreRule>;
