import { InputError } from '../../io/input-error.ts';
import { parseDocuments, type InputDocument, type Place } from '../../io/yaml.ts';
import { firstLineOf, textOf } from './fields.ts';

/** The documents inside a string, such as a ConfigMap's value, placed on the lines of the outer file. */
export function embeddedDocuments(field: InputDocument): InputDocument[] {
  const { file } = field.locate();
  const moved = ({ line = 1 }: Place): Place => ({ file, line: firstLineOf(field) + line - 1 });
  try {
    return parseDocuments(textOf(field), file).map(({ value, locate }) => ({
      value,
      locate: (path) => moved(locate(path)),
    }));
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(error.problems.map((problem) => ({ ...moved(problem), message: problem.message })));
  }
}
