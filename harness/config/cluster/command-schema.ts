/** The commands of a scenario file, from the fields that each fault declares. */
import { match } from 'ts-pattern';
import { z } from 'zod';
import { KINDS, type Command } from '../../../model/commands.ts';
import type { Field } from '../../../model/faults/fields.ts';
import { SECOND } from '../../../model/kernel/units.ts';
import { boolean, decimal, integer, integerOr } from '../../io/quantities.ts';
import { LIMITS } from './limits.ts';

const SERVERS = { max: LIMITS.servers - 1 };

function schemaOf(field: Field): z.ZodType {
  const schema = match<Field, z.ZodType>(field)
    .with({ is: 'amount', limit: 'duration' }, () => decimal({ max: LIMITS.duration / SECOND }))
    .with({ is: 'amount', limit: 'rate' }, () => decimal({ max: LIMITS.perSecond }))
    .with({ is: 'amount', limit: 'count' }, () => integer({ max: 1_000_000 }))
    .with({ is: 'amount' }, ({ limit }) => decimal({ max: Number(limit) }))
    .with({ is: 'name' }, () => z.string().min(1))
    .with({ is: 'server' }, ({ words }) =>
      words.length > 0 ? integerOr([...words], SERVERS) : integer(SERVERS),
    )
    .with({ is: 'choice' }, ({ values }) => z.enum(values))
    .with({ is: 'flag' }, () => boolean())
    .exhaustive();
  return field.optional ? schema.optional() : schema;
}

const [first, ...others] = KINDS.map(({ type, fields }) => {
  const shape = Object.entries(fields).map(([name, field]) => [name, schemaOf(field)]);
  return z.strictObject({ type: z.literal(type), ...Object.fromEntries(shape) });
});

export const commandSchema = z.discriminatedUnion('type', [
  first,
  ...others,
]) as unknown as z.ZodType<Command>;
