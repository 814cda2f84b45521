import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import path from 'node:path';
import { InputError, type Problem } from '../io/input-error.ts';
import { displayName, readText, unreadable } from '../io/text.ts';
import { fieldName, validate } from '../io/validate.ts';
import { isRecord } from '../io/yaml.ts';
import type { Result } from '../result/result.ts';
import { resultSchema } from './result-schema.ts';

const MOST_FAULTS = 10;

/** Reads output folders, or result files. Throws the problems of all of them together. */
export async function loadResults(places: readonly string[]): Promise<Result[]> {
  const results: Result[] = [];
  const problems: Problem[] = [];
  for (const place of places) {
    try {
      const file = resultFileAt(place);
      results.push(parseResult(await readText(file), displayName(file)));
    } catch (error) {
      problems.push(...(error instanceof InputError ? error : unreadable(place, error)).problems);
    }
  }
  if (problems.length > 0) throw new InputError(problems);
  return results;
}

/** A merged or narrowed result must not take the place of one that it was made from. */
export function refuseToReplace(places: readonly string[], outputDir: string): void {
  const target = path.join(outputDir, 'result.json');
  if (!existsSync(target)) return;
  if (places.some((place) => place !== '-' && realpathSync(resultFileAt(place)) === realpathSync(target))) {
    throw new InputError([
      { file: target, message: 'is an input, and would be replaced; choose another --output-dir' },
    ]);
  }
}

function resultFileAt(place: string): string {
  if (place === '-' || !statSync(place).isDirectory()) return place;
  const inside = (folder: string): string => path.join(folder, 'result.json');
  if (existsSync(inside(place))) return inside(place);
  const deeper = readdirSync(place).some((name) => existsSync(inside(path.join(place, name))));
  const hint = deeper ? `; its folders do, so try ${path.join(place, '*')}` : '';
  throw new InputError([{ file: place, message: `holds no result.json${hint}` }]);
}

function parseResult(text: string, file: string): Result {
  const value = parseJson(text, file);
  const kind = isRecord(value) ? value.kind : undefined;
  if (kind !== 'Result') {
    const hint = kind === 'Scenario' ? '; `npx kube-stampede replay` runs a scenario' : '';
    throw new InputError([
      { file, message: `is not a result of stampede, which has "kind": "Result"${hint}` },
    ]);
  }
  const checked = validate(resultSchema, value);
  if (!checked.faults) return checked.value;
  const messages = checked.faults.map((fault) => `${fieldName(fault.path)}: ${fault.message}`);
  const more = messages.length > MOST_FAULTS ? [`and ${messages.length - MOST_FAULTS} more problems`] : [];
  throw new InputError([...messages.slice(0, MOST_FAULTS), ...more].map((message) => ({ file, message })));
}

/** Results run to megabytes, which is too much for the YAML reader that other files go through. */
function parseJson(text: string, file: string): unknown {
  if (text.trim() === '') throw new InputError([{ file, message: 'is empty' }]);
  try {
    return JSON.parse(text);
  } catch (error) {
    const { message } = error as SyntaxError;
    const position = Number(
      /at position (\d+)/.exec(message)?.[1] ?? (message.includes('end of JSON') ? text.length : NaN),
    );
    const line = Number.isNaN(position) ? undefined : text.slice(0, position).split('\n').length;
    const cause =
      position >= text.trimEnd().length
        ? 'it is cut short'
        : message.replace(/(( in JSON)? at position|, (\.\.\.)?").*/s, '');
    throw new InputError([{ file, line, message: `is not JSON: ${cause}` }]);
  }
}
