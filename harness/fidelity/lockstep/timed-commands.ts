/**
 * Generated cache episodes in which time decides. Each begins with a new process. A real server's timers are
 * loose, so they look only at moments that are seconds away from any change.
 */
import fc from 'fast-check';
import type { WrittenStep } from '../conformance/cache-steps.ts';

/** Where `Retry-After` grows, each is in the middle of one of its values. */
const WARMING_AGES = [5, 15, 20.5, 25];
/** Before a short watch's last bookmark, after its end, and either side of the bookmark that comes each minute. */
const WATCH_WAITS = [2, 16, 22, 28];
const SHORT_WATCH_SECONDS = 15;

const resourceVersion = fc.constantFrom('unset', '0', 'first');
const selector = fc.constantFrom('none', 'label', 'field', 'name');
const list = fc.record({ resourceVersion, selector, limit: fc.constantFrom(0, 0, 500) });

const price = list.map((options): WrittenStep => ({ op: 'price', ...options }));
const whileWarming = fc.oneof(
  list.map((options): WrittenStep => ({ op: 'request', verb: 'list', ...options })),
  fc.constantFrom<WrittenStep>({ op: 'health', path: 'readyz' }, { op: 'health', path: 'livez' }),
);

const slowStart = fc
  .tuple(
    fc.subarray(WARMING_AGES, { minLength: 2 }),
    fc.array(whileWarming, { minLength: WARMING_AGES.length, maxLength: WARMING_AGES.length }),
  )
  .map(([ages, looks]): WrittenStep[] => [
    { op: 'holdFill' },
    { op: 'restart' },
    ...ages.flatMap((seconds, index): WrittenStep[] => [
      { op: 'wait', seconds, since: 'warming' },
      { op: 'request', verb: 'list', resourceVersion: 'first' },
      looks[index],
    ]),
    { op: 'releaseFill' },
  ]);

const start = fc
  .tuple(
    fc.integer({ min: 1, max: 3 }),
    fc.oneof(slowStart, fc.constant<WrittenStep[]>([{ op: 'restart' }])),
    fc.array(price, { minLength: 4, maxLength: 4 }),
  )
  .map(([count, starting, prices]): WrittenStep[] => [
    { op: 'write', count, as: 'first' },
    ...starting,
    { op: 'wait', seconds: 2 },
    ...prices,
  ]);

const watch = fc.record({
  resourceVersion: fc.constantFrom('0', 'first'),
  selector,
  bookmarks: fc.constantFrom(true, true, false),
  timeoutSeconds: fc.constantFrom(0, SHORT_WATCH_SECONDS),
});

const bookmarks = fc
  .tuple(watch, watch)
  .map((watches): WrittenStep[] => [
    { op: 'write', count: 2, as: 'first' },
    ...watches.map((options, index): WrittenStep => ({ op: 'openWatch', id: `w${index}`, ...options })),
    { op: 'write', count: 1 },
    ...WATCH_WAITS.flatMap((seconds): WrittenStep[] => [
      { op: 'wait', seconds },
      ...watches.map((_, index): WrittenStep => ({ op: 'pollWatch', id: `w${index}` })),
    ]),
  ]);

const TIMED = { start, bookmarks };
export type Timed = keyof typeof TIMED;

export function generateTimed(about: Timed, seed: number): WrittenStep[] {
  return fc.sample(TIMED[about], { seed, numRuns: 1, unbiased: true })[0];
}
