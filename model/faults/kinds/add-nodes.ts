import { reportSteadyRate } from '../../clients/census.ts';
import { addNodes as startNodes } from '../../clients/lifecycle.ts';
import { amount } from '../fields.ts';
import type { FaultKind } from '../kind.ts';

const fields = { percent: amount(1000, { min: 1, max: 20, usual: 5, typical: 20 }) };

export const addNodes: FaultKind<'add-nodes', typeof fields> = {
  type: 'add-nodes',
  fields,
  manual: { does: 'Starts more nodes, each with its per-node clients.' },
  describe: ({ percent }) => `add ${percent}% more nodes at once`,
  likelihood: 'routine',
  weight: { opens: 2, follows: 2 },
  start(world, { percent }) {
    startNodes(world, Math.max(1, Math.floor((world.setup.nodes * percent) / 100)));
    reportSteadyRate(world);
  },
  load: () => ({ of: 'returns' }),
};
