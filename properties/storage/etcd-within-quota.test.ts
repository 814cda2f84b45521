import { expect, test } from 'vitest';
import { seconds } from '../../model/kernel/units.ts';
import { HELD, judge, NOT_EXERCISED, seen } from '../testing/history.ts';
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
