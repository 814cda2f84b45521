import { expect, test } from 'vitest';
import { GIB, MIB } from '../../model/kernel/units.ts';
import { memoryParts, processorUse } from './usage.ts';

const measured = { peakBytes: 3 * GIB, processorSeconds: 40, peakCores: 2 };
const parts = Object.entries({ caches: GIB, watches: MIB, garbage: 2 * GIB }).map(([part, bytes]) => ({
  part,
  bytes,
}));

test('a prediction carries its error, and a measurement none', () => {
  expect(processorUse({ ...measured, parts })).toBe('40 s ±35%, peak 2 cores');
  expect(processorUse(measured)).toBe('40 s, peak 2 cores');
});

test('memory is told by its larger parts, where they are known', () => {
  expect([memoryParts({ ...measured, parts }), memoryParts(measured)]).toEqual([
    'garbage 2 GiB and caches 1 GiB',
    '',
  ]);
});
