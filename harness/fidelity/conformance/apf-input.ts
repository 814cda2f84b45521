/** What the rows about flow control have in common: a server's flags and objects, and a request. */
import { z } from 'zod';
import type { Setup } from '../../../model/setup.ts';
import { etcdOf, flagsField, rowSetup } from './model-lab.ts';

export const whole = z.int().nonnegative();

export const serverFields = {
  objects: z.array(z.unknown()).default([]),
  flags: flagsField.default({}),
};
type Server = z.infer<z.ZodObject<typeof serverFields>>;

export const requestFields = {
  method: z.string(),
  url: z.string().startsWith('/'),
  user: z.string(),
  groups: z.array(z.string()),
};

/** The row's server, read as a cluster file that describes it would be. */
export function flowSetup(kubernetes: string, { objects, flags }: Server, etcdCapable = true): Setup {
  return rowSetup({
    kubernetesVersion: kubernetes,
    apiServers: { flags },
    etcd: etcdOf(etcdCapable),
    manifests: objects,
    resources: { pods: { objects: 0, namespaces: 1000 } },
  });
}
