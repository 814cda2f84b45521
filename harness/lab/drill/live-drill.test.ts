import { describe, expect, it } from 'vitest';
import { HOUR, MINUTE } from '../../../model/kernel/units.ts';
import { parseCluster } from '../../config/cluster/load.ts';
import { InputError } from '../../io/input-error.ts';
import { liveDrill } from './live-drill.ts';

const cluster = parseCluster({ kubernetesVersion: '1.34' });

describe('a live drill that cannot begin', () => {
  it('names every program that is missing', async () => {
    const drilling = liveDrill(cluster, { seed: 1, duration: MINUTE, assets: import.meta.dirname });
    await expect(drilling).rejects.toThrow(InputError);
    await expect(drilling).rejects.toThrow('cannot find etcd and kube-apiserver in');
  });

  it('refuses to take more than an hour', async () => {
    await expect(liveDrill(cluster, { seed: 1, duration: 2 * HOUR })).rejects.toThrow('at most 1h');
  });
});
