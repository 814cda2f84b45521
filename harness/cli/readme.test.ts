import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { packageFile } from '../io/package-root.ts';

const squeezed = (text: string) => text.replace(/\s+/g, ' ').trim();
const read = (...parts: string[]) => readFileSync(packageFile(...parts), 'utf8');

test("the README's counterexample is an excerpt of the stored one", () => {
  const [, shown] = /Kubernetes 1\.30:\n([^`]*)```/.exec(read('README.md'))!;
  const story = squeezed(read('counterexamples', 'cold-cache-spike', 'story.txt'));
  expect(shown.split('…').filter((excerpt) => !story.includes(squeezed(excerpt)))).toEqual([]);
});
