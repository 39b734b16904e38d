// Searches a render's input files, so that a prefilter can skip Applications without rendering them.

import type { TextTest } from "../model/rendering.ts";
import { asFault } from "../support/errors.ts";
import { memoize } from "../support/memo.ts";
import type { InputGroups } from "./input-groups.ts";
import { type Input, textOf } from "./inputs.ts";

/** Reads one render's inputs, and gives a function that searches them. A file that cannot be read matches. */
export type InputSearch = (groups: InputGroups) => Promise<(test: TextTest) => boolean>;

/** The text is undefined for a file that cannot be read. The render then reports it. */
type FileText = { readonly text: string | undefined };
/** For one test: whether a file passes it, or any file of a group. */
type Answers = Map<FileText | FileText[], boolean>;

/** Reads each file once, and searches each file and each group of files at most once for a test. */
export function openSearch(): InputSearch {
  const files = new Map<Input["id"], Promise<FileText>>();
  const groupTexts = new WeakMap<readonly Input[], Promise<FileText[]>>();
  const answers = new Map<string | TextTest, Answers>();
  const answersByTest = new WeakMap<TextTest, Answers>();

  const read = (input: Input): Promise<FileText> =>
    memoize(files, input.id, () =>
      textOf(input).then(
        (text) => ({ text }),
        (error: unknown) => ({ text: void asFault(error) }),
      ),
    );
  /** Two equal patterns share their answers. */
  const answersTo = (test: TextTest): Answers =>
    memoize(answersByTest, test, () =>
      memoize(answers, test instanceof RegExp ? String(test) : test, (): Answers => new Map()),
    );

  return async (groups) => {
    const texts = await Promise.all(
      groups.map((inputs) => memoize(groupTexts, inputs, () => Promise.all(inputs.map(read)))),
    );
    return (test) => {
      const known = answersTo(test);
      const matches = (file: FileText): boolean =>
        memoize(known, file, () => file.text === undefined || passes(file.text, test));
      return texts.some((group) => memoize(known, group, () => group.some(matches)));
    };
  };
}

export function passes(text: string, test: TextTest): boolean {
  return test instanceof RegExp ? text.search(test) !== -1 : test(text);
}
