/** The file of an add-on. docs/evidence/addons.md says how it differs from a cluster file. */
import { readFileSync } from 'node:fs';
import { load } from 'js-yaml';
import { z } from 'zod';
import { packageFile } from '../../io/package-root.ts';
import type { AddonName } from './names.ts';

const targets = z
  .array(
    z.preprocess(
      (target) => (typeof target === 'string' ? { resource: target } : target),
      z.looseObject({
        resource: z.string(),
        among: z.array(z.string()).optional(),
        except: z.array(z.string()).optional(),
      }),
    ),
  )
  .optional();

const client = z.looseObject({
  name: z.string(),
  replicas: z.unknown().optional(),
  serves: z.string().optional(),
  recognizedBy: z.strictObject({
    /** The end of its image's repository. */
    image: z.string().transform((pattern) => new RegExp(`(^|[/-])${pattern}$`)),
    args: z.string().default(''),
    /** Its user agent, up to the first slash. */
    program: z
      .string()
      .transform((pattern) => new RegExp(pattern))
      .optional(),
    /** Its replicas where the add-on's other workloads are seen without it, since others then do its work. */
    unseenReplicas: z.literal('per-node').optional(),
  }),
  informers: targets,
  polls: targets,
});

const addonSchema = z.strictObject({
  title: z.string(),
  version: z.string(),
  repository: z.string(),
  sources: z.array(z.string()).min(1),
  leftOut: z.array(z.string()).default([]),
  manifests: z.array(z.unknown()).default([]),
  resources: z.record(z.string(), z.looseObject({})).default({}),
  clients: z.array(client),
});

export type Addon = z.output<typeof addonSchema>;
export type AddonClient = Addon['clients'][number];
export type AddonTarget = NonNullable<AddonClient['informers']>[number];

const read = new Map<AddonName, Addon>();

export function addonNamed(name: AddonName): Addon {
  const addon =
    read.get(name) ?? addonSchema.parse(load(readFileSync(packageFile('addons', `${name}.yaml`), 'utf8')));
  read.set(name, addon);
  return addon;
}
