/** `herd` rows on a real server, which must have no other pods. */
import type { z } from 'zod';
import { nodeName } from '../../../model/objects/select.ts';
import { UNSET } from '../../../model/protocol.ts';
import type { herdInput } from '../conformance/herd.ts';
import { UnsupportedRow } from '../conformance/row.ts';
import { describeAnswer, isSuccess, type List } from '../../lab/servers/client.ts';
import type { Lab } from '../../lab/servers/lab.ts';
import { queryText, type Query } from '../../lab/servers/query.ts';
import type { Stage } from './session.ts';
import { Subject } from './subject.ts';

type Input = z.infer<typeof herdInput>;

const WRITERS = 16;
const PAGE_TIMEOUT_MS = 120_000;

export async function herdStage(lab: Lab, { objects, nodes, cache }: Input): Promise<Stage<Input>> {
  const subject = await Subject.open(lab);
  let created = 0;
  const createRest = async (): Promise<void> => {
    for (let object; (object = created++) < objects;) {
      const answer = await subject.create(object, { node: object % nodes });
      if (!isSuccess(answer))
        throw new UnsupportedRow(`the lab cannot hold its pods: ${describeAnswer(answer)}`);
    }
  };
  await Promise.all(Array.from({ length: WRITERS }, createRest));
  if (cache === 'warming') subject.holdFill();
  await subject.restart();
  const stampede = async ({ clients, list }: Input): Promise<object> => {
    const { tap } = lab.etcd;
    const mark = tap.calls.length;
    const kubelets = Array.from({ length: clients }, (_, index) => nodeName(index % nodes));
    const ends = await Promise.all(kubelets.map((node) => listAll(lab, node, list)));
    return {
      served: ends.filter((status) => status === 200).length,
      throttled: ends.filter((status) => status === 429).length,
      // The pods are of one size, so their keys count copies as their bytes would.
      copiesFromEtcd: Math.round(tap.keysServed(subject.prefix, mark) / objects),
    };
  };
  return { lanes: [stampede] };
}

/** The status of the last page. */
async function listAll(lab: Lab, node: string, list: Input['list']): Promise<number> {
  const { headers } = lab.endpoint({ name: `system:node:${node}`, groups: ['system:nodes'] });
  const same = { limit: list.limit, fieldSelector: list.selector ? `spec.nodeName=${node}` : '' };
  let query: Query = { ...same, resourceVersion: list.resourceVersion === '0' ? 0 : UNSET };
  for (;;) {
    const answer = await lab.admin.request(`/api/v1/pods?${queryText(query)}`, {
      headers,
      timeoutMs: PAGE_TIMEOUT_MS,
    });
    const token = isSuccess(answer) && (JSON.parse(answer.body) as List).metadata.continue;
    if (!token) return answer.status;
    query = { ...same, continue: token };
  }
}
