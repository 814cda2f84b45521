import { writeFileSync } from 'node:fs';
import { clusterJsonSchema } from '../harness/config/cluster/json-schema.ts';
import { packageFile } from '../harness/io/package-root.ts';

writeFileSync(
  packageFile('schema', 'cluster.schema.json'),
  `${JSON.stringify(clusterJsonSchema(), null, 2)}\n`,
);
