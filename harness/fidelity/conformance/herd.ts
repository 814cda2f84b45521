/** Kubelets that all list pods at once, on a server that has just restarted. */
import { z } from 'zod';
import { MINUTE } from '../../../model/kernel/units.ts';
import { nodeName } from '../../../model/objects/select.ts';
import { UNSET } from '../../../model/protocol.ts';
import { cacheLab, serverFields } from './cache-lab.ts';
import type { Asker } from './model-lab.ts';
import { differences, partOf, type RowCheck } from './row.ts';

export const herdInput = z.object({
  ...serverFields,
  objects: z.int().min(1).max(1_000_000),
  nodes: z.int().min(1).max(50_000),
  cache: z.enum(['warming', 'ready']),
  clients: z.int().min(1).max(1_000),
  list: z.object({
    resourceVersion: z.enum(['0', 'unset', '']),
    limit: z.int().min(0),
    selector: z.boolean(),
  }),
});

export const checkHerd: RowCheck = (row) => {
  const { objects, nodes, cache, clients, list, ...server } = partOf(row, 'input', herdInput);
  const lab = cacheLab({ kubernetes: row.kubernetes, ...server }, { objects }, nodes);
  lab.restart(cache === 'warming' ? ['pods'] : []);
  const kubelet = (index: number): Asker => {
    const node = nodeName(index % nodes);
    return {
      resource: 'pods',
      user: `system:node:${node}`,
      ...(list.selector && { fieldSelector: `spec.nodeName=${node}` }),
    };
  };
  const first = { resourceVersion: list.resourceVersion === '0' ? 0 : UNSET, limit: list.limit };
  const underWay = Array.from({ length: clients }, (_, index) => ({
    asker: kubelet(index),
    request: lab.send(kubelet(index), 'list', first),
  }));
  const ends: (number | undefined)[] = [];
  // The loop also visits the pages that it adds.
  for (const { asker, request } of underWay) {
    const { next, status } = lab.answerTo(request, MINUTE) ?? {};
    if (next)
      underWay.push({ asker, request: lab.send(asker, 'list', { limit: list.limit, continue: next }) });
    else ends.push(status);
  }
  const scanned = lab.world.observations.reduce(
    (sum, seen) => sum + (seen.kind === 'scan' && seen.request?.caller.purpose === 'poll' ? seen.objects : 0),
    0,
  );
  return differences(row.observed, {
    served: ends.filter((status) => status === 200).length,
    throttled: ends.filter((status) => status === 429).length,
    copiesFromEtcd: Math.round(scanned / objects),
  });
};
