import { z } from 'zod';
import { clusterSchema } from './schema.ts';

/** The cluster file's JSON Schema, for editors. `npm run schema` writes it to schema/cluster.schema.json. */
export function clusterJsonSchema(): Record<string, unknown> {
  return {
    title: 'kube-stampede cluster file',
    ...z.toJSONSchema(clusterSchema, { io: 'input', target: 'draft-7' }),
    patternProperties: { '^x-': { description: 'A place for anchors. It is not read.' } },
  };
}
