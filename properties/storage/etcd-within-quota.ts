import { seconds } from '../../model/kernel/units.ts';
import type { Alarm, StoreSize } from '../../model/observations.ts';
import { figure, size } from '../../text/words.ts';
import type { Property } from '../property.ts';
import { Ledger } from '../shared/ledger.ts';
import { etcdName, span } from '../shared/wording.ts';

const UNIT = 'bytes';
const SITUATIONS = ['a store has a quota'] as const;
const DAY_SECONDS = 86_400;

function mostly(seen: StoreSize | undefined): string {
  const share = Math.min(1, (seen?.largest?.bytes ?? 0) / (seen?.steadyBytes ?? 1));
  return seen?.largest && share > 0.5
    ? ` (${figure(Math.floor(100 * share))}% of its contents are ${seen.largest.resource})`
    : '';
}

export const etcdWithinQuota: Property = {
  name: 'etcd-within-quota',
  severity: 'must',
  statement: 'No store raises NOSPACE, in the run or in the steady state that its declared rates lead to.',
  unit: UNIT,
  needs: ['store-size'],
  situations: SITUATIONS,
  monitor() {
    const sizes = new Map<string, StoreSize>();
    const alarms = new Map<string, Alarm>();

    /** An alarm says more than a forecast, and a store that is too large more than one that grows. */
    function judge(ledger: Ledger<string>, store: string): void {
      const offender = etcdName(store);
      const alarm = alarms.get(store);
      if (alarm !== undefined) {
        const { at, fileBytes, quotaBytes: budget } = alarm;
        // The write that did not fit is not in the file.
        return ledger.report(
          { at, offender, measured: Math.max(fileBytes, budget + 1), budget, unit: UNIT },
          () =>
            `${offender} raised NOSPACE at ${span(at)}, with a file of ${size(fileBytes)} and a quota of ` +
            `${size(budget)}${mostly(sizes.get(store))}; it refuses every create and update until the alarm is disarmed`,
        );
      }
      const seen = sizes.get(store);
      if (seen === undefined || seen.quotaBytes === 0) return;
      const { at, quotaBytes: budget, fileBytes, steadyBytes, growthBytesPerSecond: growth } = seen;
      const measured = Math.max(fileBytes, steadyBytes);
      ledger.reach(SITUATIONS[0]);
      if (ledger.exceeds(measured, budget)) {
        ledger.report(
          { at, offender, measured, budget, unit: UNIT },
          () =>
            `at the declared rates, objects and their history take ${size(measured)} in ${offender}${mostly(seen)}, which will raise NOSPACE; the quota is ${size(budget)}`,
        );
      } else if (growth > 0) {
        ledger.report(
          { at, offender, measured: growth, budget: 0, unit: 'bytes a second' },
          () =>
            `${offender} grows by ${size(growth * DAY_SECONDS)} a day that nothing compacts or deletes, and will ` +
            `fill its quota of ${size(budget)} in ${span(seconds((budget - measured) / growth))}`,
        );
      }
    }

    return {
      on: {
        'store-size': (seen) => sizes.set(seen.store, seen),
        alarm: (alarm) => alarms.has(alarm.store) || alarms.set(alarm.store, alarm),
      },
      finish() {
        const ledger = new Ledger<(typeof SITUATIONS)[number]>(UNIT);
        for (const store of new Set([...sizes.keys(), ...alarms.keys()])) judge(ledger, store);
        if (alarms.size > 0) ledger.reach(SITUATIONS[0]);
        return ledger.finding();
      },
    };
  },
};
