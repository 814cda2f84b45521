import { readdirSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { packageFile } from '../../io/package-root.ts';
import { recorded } from './testing/recorded.ts';
import { checkRow, verifyRows } from './verify.ts';

describe.each([
  'cache-routing',
  'herd',
  'cache-episodes',
  'live-cache-episodes',
  'storage-episodes',
  'admission-episodes',
])('%s', (name) => {
  const rows = recorded(name);

  test('the model matches every row that is no known gap', () => {
    const { differed, unsupported } = verifyRows(rows.map((row) => ({ ...row, file: name })));
    expect([...differed, ...unsupported.filter(({ known }) => !known)]).toEqual([]);
  });

  test('a row with another outcome does not match', () => {
    const changed = JSON.stringify(rows[0].observed).replace(/("(?:status|served)"):\d+/, '$1:999');
    expect(checkRow({ ...rows[0], observed: JSON.parse(changed) })).toMatchObject([{ expected: 999 }]);
  });

  test('a row with a malformed input says which field', () => {
    expect(checkRow({ ...rows[0], input: {} })).toMatch(/^input\.\w+: /);
  });
});

test('a generated row that does not mention the compactor had none', () => {
  const steps = [
    { op: 'write', count: 1, as: 'a' },
    { op: 'compact', by: 'apiserver' },
    { op: 'wait', seconds: 18 },
    { op: 'request', verb: 'list', resourceVersion: 'a', match: 'Exact' },
  ];
  const observed = [{ status: 201 }, null, null, { status: 200, source: 'cache', waited: false, items: 1 }];
  const statusDiffers = (fields: object) =>
    JSON.stringify(
      checkRow({
        kind: 'cache-episode',
        kubernetes: '1.34.3',
        input: { detailed: true, steps, ...fields },
        observed,
      }),
    ).includes('410');
  expect([{}, { compactor: true }].map(statusDiffers)).toEqual([false, true]);
});

test.each(readdirSync(packageFile('recordings', 'reference')))(
  'the model matches all of reference/%s',
  (file) => {
    const rows = recorded(`reference/${path.parse(file).name}`);
    expect(verifyRows(rows.map((row) => ({ ...row, file })))).toMatchObject({
      differed: [],
      matched: rows.length,
    });
  },
);
