import { expect, test } from 'vitest';
import { COMMAND_TYPES } from '../harness/config/cluster/command-schema.ts';
import { randomTrials } from '../properties/scenarios/trials.ts';
import { brokenInvariants, VARIED_CLUSTER } from './testing/invariants.ts';
import { smallSetup } from './testing/clusters.ts';

test.each(['1.30', '1.32', '1.37'])('whatever the faults on %s, the books balance', (kubernetesVersion) => {
  const setup = smallSetup({ ...VARIED_CLUSTER, kubernetesVersion });
  const cheap = COMMAND_TYPES.filter((type) => type !== 'event-storm');
  const trial = randomTrials(setup, cheap, 1);
  for (let run = 0; run < 6; run++) {
    const { seed, commands } = trial(run);
    expect(brokenInvariants(setup, seed, commands), JSON.stringify(commands)).toEqual([]);
  }
});
