import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import path from 'node:path';
import { Readable } from 'node:stream';
import { InputError, type Problem } from '../io/input-error.ts';
import { eachJsonValue } from '../io/json-stream.ts';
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
      results.push(...(await readResults(resultFileAt(place))));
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

/** Results that were joined with `cat` are as good as separate files. */
async function readResults(place: string): Promise<Result[]> {
  const file = displayName(place);
  const text = await readText(place);
  if (text.trim() === '') throw new InputError([{ file, message: 'is empty' }]);
  const results: Result[] = [];
  await eachJsonValue({ file, chunks: Readable.from(text) }, (value, { path: { length: depth } }) => {
    if (depth === 0) results.push(parseResult(value, file));
    return false;
  });
  return results;
}

function parseResult(value: unknown, file: string): Result {
  const kind = isRecord(value) ? value.kind : undefined;
  if (kind !== 'Result') {
    const hint = kind === 'Scenario' ? '; `npx kube-stampede replay` runs a scenario' : '';
    throw new InputError([
      { file, message: `is not a result of kube-stampede, which has "kind": "Result"${hint}` },
    ]);
  }
  const checked = validate(resultSchema, value);
  if (!checked.faults) return checked.value;
  const messages = checked.faults.map((fault) => `${fieldName(fault.path)}: ${fault.message}`);
  const more = messages.length > MOST_FAULTS ? [`and ${messages.length - MOST_FAULTS} more problems`] : [];
  throw new InputError([...messages.slice(0, MOST_FAULTS), ...more].map((message) => ({ file, message })));
}
