import { parseDocuments, type InputDocument } from '../../io/yaml.ts';
import { firstLineOf, textOf } from './fields.ts';

/** The documents inside a string, such as a ConfigMap's value, placed on the lines of the outer file. */
export function embeddedDocuments(field: InputDocument): InputDocument[] {
  return parseDocuments(textOf(field), field.locate().file, { firstLine: firstLineOf(field) });
}
