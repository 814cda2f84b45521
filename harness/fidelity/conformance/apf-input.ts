/** What the rows about flow control have in common: a server's flags and objects, and a request. */
import { z } from 'zod';
import { flowControlConfig, type FlowControlConfig } from '../../../model/apf/config.ts';
import { MINUTE } from '../../../model/kernel/units.ts';
import { behaviorOf, gatesOf, parseRelease, type Behavior, type Release } from '../../../model/versions.ts';
import { readFlowControlObject } from '../../config/flow-control/manifests.ts';
import { InputError } from '../../io/input-error.ts';
import { duration, integer, microsOf } from '../../io/quantities.ts';
import { quote } from '../../io/suggest.ts';
import { UnsupportedRow, type Row } from './row.ts';

export const whole = z.int().nonnegative();

export const serverFields = {
  objects: z.array(z.unknown()).default([]),
  flags: z
    .object({
      'enable-priority-and-fairness': z.union([z.boolean(), z.stringbool()]).optional(),
      'max-requests-inflight': integer().optional(),
      'max-mutating-requests-inflight': integer().optional(),
      'request-timeout': duration({ min: 1 }).transform(microsOf).default(MINUTE),
      'feature-gates': z.string().optional(),
    })
    .prefault({}),
};
type Server = z.infer<z.ZodObject<typeof serverFields>>;

export const requestFields = {
  method: z.string(),
  url: z.string().startsWith('/'),
  user: z.string(),
  groups: z.array(z.string()),
};

/** The row's `input` or `observed`, checked against its form. */
export function partOf<Schema extends z.ZodType>(
  row: Row,
  part: 'input' | 'observed',
  schema: Schema,
): z.infer<Schema> {
  const parsed = schema.safeParse(row[part]);
  if (parsed.success) return parsed.data;
  const problems = parsed.error.issues.map(
    ({ path, message }) => `${z.core.toDotPath([part, ...path])}: ${message}`,
  );
  throw new InputError(`malformed ${row.kind} row: ${problems.join('; ')}`);
}

export function releaseOfRow({ kubernetes }: Row): Release {
  const release = parseRelease(kubernetes);
  if (!release) throw new UnsupportedRow(`Kubernetes ${quote(kubernetes)} is not modeled`);
  return release;
}

export function configOfRow(row: Row, { objects, flags }: Server): FlowControlConfig {
  const release = releaseOfRow(row);
  const read = objects.map((value, index) => {
    const { object, errors } = readFlowControlObject(value, release);
    if (object) return object;
    const problems = errors.map(({ field, message }) => `${field}: ${message}`).join('; ');
    throw new InputError(`malformed ${row.kind} row: input.objects[${index}]: ${problems}`);
  });
  return flowControlConfig({
    release,
    schemas: read.filter((object) => object.kind === 'FlowSchema'),
    levels: read.filter((object) => object.kind === 'PriorityLevelConfiguration'),
    enabled: flags['enable-priority-and-fairness'],
    maxRequestsInflight: flags['max-requests-inflight'],
    maxMutatingRequestsInflight: flags['max-mutating-requests-inflight'],
  });
}

export function behaviorOfRow(row: Row, { flags }: Server, etcdCapable: boolean): Behavior {
  const release = releaseOfRow(row);
  const pairs = (flags['feature-gates'] ?? '').split(',').map((pair) => pair.split('='));
  const set = pairs.map(([gate, value = '']) => [gate.trim(), /^(1|t|true)$/i.test(value.trim())] as const);
  return behaviorOf(release, gatesOf(release, Object.fromEntries(set)), etcdCapable);
}
