import { expect, it } from 'vitest';
import { SECOND } from '../../../model/kernel/units.ts';
import { withTimeout } from './wire.ts';

it("tells the server a request's timeout, if it has one", () => {
  expect(withTimeout('/a', { timeout: 10 * SECOND })).toBe('/a?timeout=10000ms');
  expect(withTimeout('/a?limit=5', { timeout: 1 })).toBe('/a?limit=5&timeout=1ms');
  expect(withTimeout('/a', { timeout: 0 })).toBe('/a');
});
