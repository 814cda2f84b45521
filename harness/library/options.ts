import { z } from 'zod';
import { PROPERTIES } from '../../properties/catalog.ts';
import type { Property } from '../../properties/property.ts';
import { InputError } from '../io/input-error.ts';
import { quote } from '../io/suggest.ts';
import { validated } from '../io/validate.ts';
import { documentOf } from '../io/yaml.ts';
import { selectProperties } from '../search/select.ts';

export interface JudgingOptions {
  /** Your own properties, judged beside the built-in ones. They run in the calling thread. */
  readonly properties?: readonly Property[];
  /** Judges only the properties with these names, yours included. */
  readonly only?: readonly string[];
}

const propertyShape = z.looseObject(
  {
    name: z.string().min(1),
    severity: z.enum(['must', 'should']),
    statement: z.string(),
    needs: z.array(z.string()),
    monitor: z.function(),
  },
  'expected a property of your own; built-in ones are chosen by name with "only"',
);

export const judgingShape = {
  properties: z.array(propertyShape).optional(),
  only: z.array(z.string()).optional(),
};

/** Callers in plain JavaScript have no compiler, and a misspelled option would quietly check less. */
export function checkOptions(shape: z.ZodRawShape, options: unknown): void {
  validated(z.strictObject({ options: z.strictObject(shape) }), documentOf({ options }));
}

export function propertiesToJudge({ properties = [], only }: JudgingOptions): readonly Property[] {
  const known = [...PROPERTIES, ...properties];
  const repeated = known.find(({ name }, index) => known.findIndex((other) => other.name === name) < index);
  if (repeated) throw new InputError(`two properties are named ${quote(repeated.name)}`);
  return selectProperties(only, known);
}
