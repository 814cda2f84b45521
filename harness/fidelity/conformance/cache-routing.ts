/** One read of the pods of one namespace, on a ready or a warming cache. */
import { z } from 'zod';
import { SECOND } from '../../../model/kernel/units.ts';
import { viewAt } from '../../../model/objects/history.ts';
import { succeeded, UNSET } from '../../../model/protocol.ts';
import { BLOCKED_AFTER, cacheLab, matchField, selectorField, serverFields, watchSoFar } from './cache-lab.ts';
import { FIRST_VERSIONS } from './cache-steps.ts';
import type { ModelLab } from './model-lab.ts';
import { differences, partOf, type RowCheck } from './row.ts';

export const routingInput = z.object({
  ...serverFields,
  verb: z.enum(['get', 'list', 'watch']),
  resourceVersion: z.enum(['unset', '0', 'compacted', 'old', 'recent', 'current', 'future']),
  match: matchField,
  limit: z.int().min(0),
  continue: z.enum(['unset', 'compacted', 'old', 'recent']),
  selector: selectorField,
  sendInitialEvents: z.boolean(),
  cache: z.enum(['ready', 'warming']),
  objects: z.int().min(1).max(100_000),
});
type Input = z.infer<typeof routingInput>;

const SELECTORS = {
  none: {},
  label: { labelSelector: 'app=probe' },
  field: { fieldSelector: 'spec.nodeName=node-0' },
  name: { fieldSelector: 'metadata.name=first' },
};
/** The objects that a continue token points past. */
export const FIRST_PAGE = 2;
export const WATCHED_FOR = 1.2 * SECOND;
export const BLOCKED = { status: 'blocked', retryAfter: false, source: 'none' };
/** With two namespaces, the pods with even numbers are those asked for. */
const POD_ELSEWHERE = 1;

export const checkCacheRouting: RowCheck = (row) => {
  const { kubernetes, observed } = row;
  const input = partOf(row, 'input', routingInput);
  const lab = cacheLab({ kubernetes, ...input }, { objects: 2 * input.objects, namespaces: 2 });
  const versions = makeHistory(lab, input.cache);
  const asker = { resource: 'pods', namespace: 'asked', ...SELECTORS[input.selector] };
  const { catalog } = lab.world;
  const revision = versions[input.continue];
  const view = viewAt(catalog, catalog.selections[lab.selectionOf(asker)], revision);
  const request = lab.send(asker, input.verb, {
    resourceVersion: versions[input.resourceVersion],
    match: input.match,
    limit: input.limit,
    continue:
      revision === UNSET
        ? null
        : { revision, view, keys: input.objects, offset: Math.min(FIRST_PAGE, view.count) },
    sendInitialEvents: input.sendInitialEvents,
    bookmarks: input.sendInitialEvents,
  });
  const answer = lab.answerTo(request, BLOCKED_AFTER);
  if (answer === undefined) return differences(observed, BLOCKED);
  lab.wait(WATCHED_FOR);
  const { events, watchError } = watchSoFar(lab, request);
  const served = succeeded(answer) && watchError === undefined;
  const items = { get: undefined, list: answer.items, watch: events }[input.verb];
  const { status, source } = answer;
  return differences(observed, {
    status,
    retryAfter: answer.retryAfter > 0,
    source,
    watchError,
    items: served ? items : undefined,
  });
};

function makeHistory(lab: ModelLab, cache: Input['cache']): Record<Input['resourceVersion'], number> {
  const write = (): number => lab.write('pods', POD_ELSEWHERE);
  const compacted = write();
  write();
  lab.compact('etcd');
  const old = write();
  const beforeFill = write();
  lab.restart(cache === 'warming' ? ['pods'] : []);
  const [recent, current] = cache === 'warming' ? [beforeFill, beforeFill] : [write(), write()];
  return { ...FIRST_VERSIONS, compacted, old, recent, current };
}
