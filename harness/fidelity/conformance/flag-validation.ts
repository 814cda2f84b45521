import { z } from 'zod';
import { normalizeFlags, validateFlags } from '../../config/cluster/flags/index.ts';
import { differences, partOf, releaseOf, type RowCheck } from './row.ts';

const flagsInput = z.object({
  component: z.enum(['etcd', 'kube-apiserver']),
  etcdVersion: z.string().optional(),
  flags: z.unknown(),
});

/** Whether a component starts with the row's flags. */
export const checkFlagValidation: RowCheck = (row) => {
  const { component, etcdVersion, flags } = partOf(row, 'input', flagsInput);
  const release = component === 'etcd' ? undefined : releaseOf(row);
  const problems = validateFlags(component, normalizeFlags(flags), release, etcdVersion);
  return differences(row.observed, { starts: problems.length === 0 });
};
