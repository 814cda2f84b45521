import fc from 'fast-check';
import type { Range } from '../../model/faults/fields.ts';

/** Six steps to a decade, about evenly spaced on a logarithmic scale. */
const STEPS = [10, 15, 20, 30, 50, 70];

/** The round numbers of a range, in order and with both its ends. */
export function roundNumbers({ min, max, fractional }: Range): number[] {
  const numbers = new Set([min]);
  for (let decade = fractional ? 1 : 10; decade <= max * 10; decade *= 10) {
    for (const step of STEPS) {
      const value = (step * decade) / 100;
      if (value > min && value < max && (fractional || Number.isInteger(value))) numbers.add(value);
    }
  }
  return [...numbers.add(max)];
}

/**
 * A log-uniform round number: most runs are cheap, yet the top of the range comes as often as any other
 * step. Any number in the range shrinks, round or not.
 */
export function roundNumber(range: Range): fc.Arbitrary<number> {
  const numbers = roundNumbers(range);
  return fc.nat(numbers.length - 1).map(
    (index) => numbers[index],
    (value) => numbers.findIndex((number) => number >= (value as number)),
  );
}
