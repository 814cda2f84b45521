import { SECOND, type Micros } from '../../model/kernel/units.ts';
import type { ApiRequest } from '../../model/protocol.ts';
import { count } from '../../text/words.ts';
import type { Property } from '../property.ts';
import { Ledger } from '../shared/ledger.ts';
import { APISERVER, fateOf } from '../shared/wording.ts';

const SITUATIONS = ['a member of system:masters calls while others wait for seats'] as const;

const byAdmin = ({ caller }: ApiRequest): boolean => caller.groups.includes('system:masters');

export const adminGetsThrough: Property = {
  name: 'admin-gets-through',
  severity: 'must',
  statement: 'Flow control never queues or refuses a member of system:masters.',
  needs: ['seat-wait'],
  situations: SITUATIONS,
  monitor() {
    const ledger = new Ledger<(typeof SITUATIONS)[number]>();
    let crowdedUntil: Micros = -Infinity;
    let held = 0;
    return {
      on: {
        'seat-wait'(wait) {
          crowdedUntil = wait.at + SECOND;
          if (!byAdmin(wait.request)) return;
          ledger.reach(SITUATIONS[0]);
          const measured = ++held;
          ledger.report(
            { at: wait.at, offender: APISERVER, measured, budget: 0, unit: 'requests' },
            () =>
              `${fateOf(wait)}, although ${wait.request.caller.user} is in system:masters; flow control held up ` +
              `${count(measured, 'such request')}, and may hold up none`,
          );
        },
        response({ at, request, status }) {
          if (at <= crowdedUntil && status !== 0 && byAdmin(request)) ledger.reach(SITUATIONS[0]);
        },
      },
      finish: () => ledger.finding(),
    };
  },
};
