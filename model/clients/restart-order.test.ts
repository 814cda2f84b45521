import { expect, test } from 'vitest';
import { parseCluster } from '../../harness/config/cluster/load.ts';
import { resolveCluster } from '../../harness/config/cluster/resolve.ts';
import { act } from '../phases.ts';
import { initialState } from '../state.ts';

test.each([30, 31, 32])(
  '%i kubelets that restart together do not all get their old servers back',
  (nodes) => {
    const world = initialState(resolveCluster(parseCluster({ kubernetesVersion: '1.34', nodes })).setup, 1);
    const before = world.connections.slice(0, nodes);
    act(world, { type: 'restart-clients', client: 'kubelet' }, () => true);
    const shifts = before.map((server, kubelet) => (world.connections[kubelet] - server + 3) % 3);
    expect(new Set(shifts)).toEqual(new Set([0, 1, 2]));
  },
);
