import { PROPERTIES } from '../../properties/catalog.ts';
import type { Property } from '../../properties/property.ts';
import { InputError } from '../io/input-error.ts';
import { quote, suggestion } from '../io/suggest.ts';

/** The properties with these names, in the order of the catalog; all of them when none is named. */
export function selectProperties(
  names: readonly string[] = [],
  known: readonly Property[] = PROPERTIES,
): readonly Property[] {
  const knownNames = known.map(({ name }) => name);
  const unknown = names.filter((name) => !knownNames.includes(name));
  if (unknown.length > 0) {
    throw new InputError(
      unknown.map((name) => ({
        message: `there is no property ${quote(name)}${suggestion(name, knownNames)}`,
      })),
    );
  }
  return names.length === 0 ? known : known.filter(({ name }) => names.includes(name));
}
