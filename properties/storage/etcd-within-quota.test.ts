import { expect, test } from 'vitest';
import { seconds } from '../../model/kernel/units.ts';
import { HELD, judge, NOT_EXERCISED, seen, verdict, violation } from '../testing/history.ts';
import { etcdWithinQuota as property } from './etcd-within-quota.ts';

const GIB = 2 ** 30;
const sized = (fields = {}) =>
  seen('store-size', 0, {
    store: 'core',
    quotaBytes: 2 * GIB,
    fileBytes: GIB / 4,
    steadyBytes: GIB,
    growthBytesPerSecond: 0,
    ...fields,
  });

test('a steady state within the quota holds', () => {
  expect(judge(property, [sized()])).toMatchObject({ ...HELD, budgetUsed: 0.5 });
  expect(judge(property, [sized({ quotaBytes: 0, growthBytesPerSecond: 9 })])).toMatchObject(NOT_EXERCISED);
});

test('a steady state past it is a violation', () => {
  expect(judge(property, [sized({ steadyBytes: 3 * GIB })]).violations[0].reason).toContain(
    'take 3 GiB in etcd, which will raise NOSPACE; the quota is 2 GiB',
  );
});

test.each([
  [GIB / 86_400 / 10, '10 days'],
  [GIB / 10_800, '3 hours'],
  [GIB / 1800, '30 minutes'],
])('growth of %d bytes a second is told with its time to full', (growthBytesPerSecond, time) => {
  expect(judge(property, [sized({ growthBytesPerSecond })]).violations[0].reason).toContain(
    `will fill its quota of 2 GiB in ${time}`,
  );
});

test('an alarm is a violation even with the file under the quota, and each store is named', () => {
  const alarm = (at: number) =>
    seen('alarm', at, { store: 'events', fileBytes: 2 * GIB - 9, quotaBytes: 2 * GIB });
  expect(judge(property, [sized({ steadyBytes: 3 * GIB }), alarm(7), alarm(9)]).violations).toMatchObject([
    { offender: 'etcd' },
    { offender: 'etcd-events', at: seconds(7) },
  ]);
});

test.each(['fileBytes', 'steadyBytes'])('%s may reach the quota and not pass it', (field) => {
  expect(judge(property, [sized({ [field]: 2 * GIB })])).toMatchObject({
    ...HELD,
    budgetUsed: 1,
    reached: ['a store has a quota'],
  });
  expect(judge(property, [sized({ [field]: 2 * GIB + 1, growthBytesPerSecond: 9 })]).violations).toEqual([
    violation(
      0,
      'etcd',
      [2 * GIB + 1, 2 * GIB, 'bytes'],
      'at the declared rates, objects and their history take 2 GiB in etcd, which will raise NOSPACE; the quota is 2 GiB',
    ),
  ]);
});

test('growth is told by the day', () => {
  // 1,024 B/s are 84.375 MiB a day, and fill the GiB that is left in 2^20 s.
  expect(judge(property, [sized({ growthBytesPerSecond: 1024 })]).violations).toEqual([
    violation(
      0,
      'etcd',
      [1024, 0, 'bytes a second'],
      'etcd grows by 84.4 MiB a day that nothing compacts or deletes, and will fill its quota of 2 GiB in 12.1 days',
    ),
  ]);
});

test('the latest size of a store is the one that is judged', () => {
  expect(verdict(property, [sized({ steadyBytes: 3 * GIB }), sized()])).toBe('held');
});

test.each([
  [1.5, 2 * GIB + 1],
  [3, 3 * GIB],
])('an alarm with a file of %d GiB is told in place of any forecast', (file, measured) => {
  const alarm = seen('alarm', 7, { store: 'core', fileBytes: file * GIB, quotaBytes: 2 * GIB });
  expect(judge(property, [sized({ steadyBytes: 9 * GIB }), alarm])).toMatchObject({
    reached: ['a store has a quota'],
    violations: [
      violation(
        7,
        'etcd',
        [measured, 2 * GIB, 'bytes'],
        `etcd raised NOSPACE at 7 s, with a file of ${file} GiB and a quota of 2 GiB; it refuses every create and update until the alarm is disarmed`,
      ),
    ],
  });
});
