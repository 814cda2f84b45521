import fc from 'fast-check';
import { expect, test } from 'vitest';
import { popHeap, pushHeap, type HeapEntry } from './heap.ts';

test('entries leave by key, and equal keys by their order, however pushes and pops interleave', () => {
  const steps = fc.array(fc.option(fc.nat(8), { freq: 3 }), { maxLength: 60, size: 'max' });
  fc.assert(
    fc.property(steps, (keys) => {
      const heap: HeapEntry[] = [];
      const sorted: HeapEntry[] = [];
      const [popped, expected]: unknown[][] = [[], []];
      [...keys, ...keys.map(() => null)].forEach((at, step) => {
        if (at !== null) {
          const entry = { at, order: (step * 37) % 61 };
          pushHeap(heap, entry);
          sorted.push(entry);
          sorted.sort((one, other) => one.at - other.at || one.order - other.order);
        } else if (sorted.length > 0) {
          popped.push(popHeap(heap));
          expected.push(sorted.shift());
        }
      });
      expect([popped, heap]).toEqual([expected, []]);
    }),
    { seed: 1, numRuns: 40 },
  );
});
