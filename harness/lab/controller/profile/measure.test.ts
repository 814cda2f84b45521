import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { seconds } from '../../../../model/kernel/units.ts';
import { profileSchema } from '../../../config/profiles/schema.ts';
import { cutAt3, list, faultRun, watch } from '../testing/traffic.ts';
import { measureProfile, printProfile } from './measure.ts';

/** As it is written to the file and read back. */
const measured = (...runs) => profileSchema.parse(parse(printProfile(measureProfile(runs, false))));

function refusedLists(name, answer, waits) {
  const times = waits.reduce((earlier, wait) => [...earlier, earlier.at(-1) + 0.001 + wait], [0]);
  const last = times.pop();
  return faultRun(name, [...times.map((at) => list(at, answer)), list(last), watch(last + 0.1)]);
}

test('a fixed wait that ignores Retry-After, and a hot loop on 410', () => {
  const expiring = [3.01, 3.05, 3.09].flatMap((at) => [watch(at, { error: 410 }), list(at + 0.02)]);
  const profile = measured(
    refusedLists('list-429-retry-after', { status: 429, retryAfter: 7 }, [5, 5]),
    refusedLists('list-500', { status: 500 }, [5.08, 5, 5.9]),
    faultRun('watch-410-repeated', [...cutAt3(), ...expiring, watch(3.13)]),
  );
  expect(profile.requests).toMatchObject({ repeats: 0, retryAfterOn: [] });
  expect(profile.informer?.reactions).toEqual([
    { places: ['first-list'], action: 'relist', wait: '5s' },
    { places: ['stream'], faults: ['closed'], action: 'resume' },
    { places: ['stream'], faults: [410], action: 'relist' },
  ]);
  expect(profile.unobserved).toEqual(expect.arrayContaining(['informer.backoff', 'the fault restart']));
});

test.each([
  ['none', [1, 1.01, 1, 1.02], 0],
  ['up to its own length', [1.2, 1.4, 1.6, 1.8], 1],
])('a backoff whose jitter is %s', (_, stretches, jitter) => {
  const runs = stretches.map((stretch) =>
    refusedLists(
      'list-500',
      { status: 500 },
      [1, 2, 4].map((step) => step * stretch),
    ),
  );
  const profile = measured(
    ...runs,
    faultRun('watch-reset', [...cutAt3('reset'), watch(3 + (1 + jitter / 2))]),
  );
  expect(profile.informer?.backoff).toEqual({ steps: ['1s', '2s', '4s'], jitter });
  expect(profile.informer?.reactions?.map(({ wait }) => wait)).toEqual(['backoff', 'backoff']);
  expect(profile.unobserved).toContainEqual(expect.stringContaining('its ceiling'));
});

test('a client that sends an expired version once more, and then exits', () => {
  const exchanges = [...cutAt3(), watch(3.01, { error: 410 }), watch(3.02, { error: 410 })];
  const exit = { code: 1, signal: null, at: seconds(4) };
  expect(
    measured(faultRun('watch-410', exchanges, { outcome: 'exited', exit })).informer?.reactions?.slice(1),
  ).toEqual([
    { places: ['stream'], faults: [410], action: 'resume', times: 1 },
    { places: ['stream'], faults: [410], action: 'exit', exitCode: 1 },
  ]);
});

test('a client that always waits 10 s is not credited with reading Retry-After', () => {
  const told = refusedLists('list-429-retry-after', { status: 429, retryAfter: 7 }, [10, 10]);
  const unobserved = (wait) =>
    measured(told, refusedLists('list-429', { status: 429 }, [wait, wait])).unobserved;
  expect(unobserved(10)).toContain('requests.retryAfterOn');
  expect(unobserved(1)).not.toContain('requests.retryAfterOn');
});

test('a run with no run still gives a valid profile', () => {
  expect(measured().informer).toEqual({ reactions: [] });
});
