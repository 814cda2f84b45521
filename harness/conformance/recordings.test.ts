import { describe, expect, test } from 'vitest';
import { recorded } from './testing/recorded.ts';
import { checkRow } from './verify.ts';

describe.each(['cache-routing', 'herd', 'cache-episodes', 'live-cache-episodes', 'storage-episodes'])(
  '%s',
  (name) => {
    const rows = recorded(name);

    test('the model matches every row', () => {
      const outcomes = rows.map((row) => ({ line: row.line, outcome: checkRow(row) }));
      expect(outcomes.filter(({ outcome }) => outcome.length > 0)).toEqual([]);
    });

    test('a row with another outcome does not match', () => {
      const changed = JSON.stringify(rows[0].observed).replace(/("(?:status|served)"):\d+/, '$1:999');
      expect(checkRow({ ...rows[0], observed: JSON.parse(changed) })).toMatchObject([{ expected: 999 }]);
    });

    test('a row with a malformed input says which field', () => {
      expect(checkRow({ ...rows[0], input: {} })).toMatch(/^input\.\w+: /);
    });
  },
);
