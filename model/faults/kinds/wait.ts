import { duration } from '../../../text/words.ts';
import { amount } from '../fields.ts';
import type { FaultKind } from '../kind.ts';

export const LONGEST_WAIT = 120;

const fields = {
  seconds: amount('duration', {
    min: 0.1,
    max: LONGEST_WAIT,
    fractional: true,
    usual: LONGEST_WAIT,
    typical: 10,
  }),
};

export const wait: FaultKind<'wait', typeof fields> = {
  type: 'wait',
  fields,
  manual: { does: 'Lets time pass.' },
  describe: ({ seconds }) => `wait ${duration(seconds)}`,
  likelihood: 'routine',
  weight: { opens: 0 },
};
