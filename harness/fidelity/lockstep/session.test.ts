import { expect, test } from 'vitest';
import { RELEASE_NAMES } from '../../../model/versions.ts';
import { readRows } from '../conformance/recordings.ts';
import { scratchFolder } from '../../cli/testing/run-cli.ts';
import { modeledVersion, Session } from './session.ts';

test('a newer server is compared with the newest release, and an older one refused', () => {
  expect(modeledVersion('1.30.3')).toBe('1.30.3');
  expect(modeledVersion('1.100.0')).toBe(RELEASE_NAMES.at(-1));
  expect(() => modeledVersion('1.9.11')).toThrow('kube-apiserver is 1.9.11, and the model begins at 1.30');
});

test('saved differences read back as rows, and never replace one another', async () => {
  const session = new Session({ outputDir: scratchFolder()('out') });
  const saved = [1, 2].map((observed) => session.save({ kind: 'herd', input: {}, observed }));
  expect(await readRows(session.result().saved)).toEqual(saved);
});
