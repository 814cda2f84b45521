import { InputError } from '../../io/input-error.ts';
import { describeAnswer, isSuccess } from '../servers/client.ts';
import type { Lab } from '../servers/lab.ts';
import { definitionOf, labCanHold } from './kinds.ts';
import type { Layout } from './layout.ts';

const AT_ONCE = 16;
const ALREADY_THERE = 409;

/** Creates the definitions, namespaces and objects that a cluster starts with. It stops early when aborted. */
export async function seed(lab: Lab, layout: Layout, signal?: AbortSignal): Promise<void> {
  const { resources } = layout;
  const held = [...resources.keys()].filter((resource) => labCanHold(resources[resource]));
  const createAll = async (creations: { url: string; body: object }[]): Promise<void> => {
    const work = async (): Promise<void> => {
      for (let next = creations.pop(); next !== undefined && !signal?.aborted; next = creations.pop()) {
        const answer = await lab.admin.request(next.url, { method: 'POST', body: next.body });
        if (isSuccess(answer) || answer.status === ALREADY_THERE) continue;
        creations.length = 0;
        throw new InputError(`cannot fill the lab: POST ${next.url}: ${describeAnswer(answer)}`);
      }
    };
    await Promise.all(Array.from({ length: AT_ONCE }, work));
  };
  await lab.apply(resources.filter(({ servedBy }) => servedBy === 'crd').map(definitionOf));
  const namespaces = new Set(held.flatMap((resource) => layout.namespacesOf(resource)));
  await createAll(
    [...namespaces].map((name) => ({ url: '/api/v1/namespaces', body: { metadata: { name } } })),
  );
  for (const resource of held) {
    await createAll(layout.initialObjects(resource).map((object) => layout.creation(resource, object)));
  }
}
