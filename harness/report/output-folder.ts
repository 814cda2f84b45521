/** The folder that a run leaves behind. Files are replaced only if we wrote them, and never removed. */
import { readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { printScenario, type Scenario } from '../config/cluster/scenario-file.ts';
import { InputError } from '../io/input-error.ts';
import type { Result, Verdict } from '../result/result.ts';
import { renderJson } from './json.ts';
import { renderJunit } from './junit.ts';
import { renderHtml, renderMarkdown } from './report.ts';
import { labelsOf } from './wording.ts';
import { makeFolder, unwritable, writeWhole } from '../io/write-file.ts';

const REPORTS: Record<string, (result: Result) => string | Promise<string>> = {
  'result.json': renderJson,
  'report.html': renderHtml,
  'report.md': renderMarkdown,
  'junit.xml': renderJunit,
};

/** Every file that we write says so near its start. */
const OUR_MARK = /stampede\/v1/;
const LONGEST_NAME = 80;

export function isForeign(file: string): boolean {
  const found = statSync(file, { throwIfNoEntry: false });
  if (found === undefined) return false;
  return !found.isFile() || (found.size > 0 && !OUR_MARK.test(readFileSync(file, 'latin1').slice(0, 400)));
}

/** Makes the folder and proves that it can be written, so that no search is run in vain. */
export function prepareOutputFolder(dir: string): void {
  if (dir === '') throw new InputError('--output-dir needs the name of a folder');
  const probe = path.join(dir, `.stampede-${process.pid}.probe`);
  let foreign: string[];
  try {
    makeFolder(dir);
    writeFileSync(probe, 'stampede/v1');
    rmSync(probe);
    foreign = Object.keys(REPORTS).filter((name) => isForeign(path.join(dir, name)));
    if (statSync(path.join(dir, 'counterexamples'), { throwIfNoEntry: false })?.isDirectory() === false) {
      foreign.push('counterexamples');
    }
  } catch (error) {
    throw unwritable(dir, error);
  }
  if (foreign.length > 0) {
    const message =
      'stampede did not write this, and will not replace it; move it or choose another --output-dir';
    throw new InputError(foreign.map((name) => ({ file: path.join(dir, name), message })));
  }
}

/** Saves the counterexamples and the reports. The result that it returns names the saved files. */
export async function writeOutputs(result: Result, dir: string): Promise<Result> {
  prepareOutputFolder(dir);
  // A replay must not replace the counterexample that it was given.
  const folder = path.join(dir, 'counterexamples', result.command === 'replay' ? 'replayed' : '');
  const saved = saveCounterexamples(result, folder, new Set());
  // All are made before any is written, so that the folder never describes two runs.
  const texts = await Promise.all(Object.values(REPORTS).map((render) => render(saved)));
  Object.keys(REPORTS).forEach((name, index) => writeWhole(path.join(dir, name), texts[index]));
  return saved;
}

/** A name that every file system takes, and that a shell needs no quotes for. */
function safeName(name: string): string {
  const plain = name
    .toLowerCase()
    .replace(/[^a-z0-9._]+/g, '-')
    .slice(0, LONGEST_NAME)
    .replace(/^[.-]+|[.-]+$/g, '');
  return /^(con|prn|aux|nul|com\d|lpt\d)?(\.|$)/.test(plain) ? `_${plain}` : plain;
}

function saveCounterexamples(result: Result, folder: string, taken: Set<string>): Result {
  const saveScenario = (name: string, scenario: Scenario): string => {
    const stem = path.join(folder, safeName(name));
    let file = `${stem}.json`;
    for (let copy = 2; taken.has(file) || isForeign(file); copy++) file = `${stem}-${copy}.json`;
    taken.add(file);
    writeWhole(file, printScenario(scenario));
    return file;
  };
  const save = (verdict: Verdict): Verdict => {
    const { counterexample, property } = verdict;
    if (!counterexample || (result.command === 'replay' && counterexample.file !== undefined)) return verdict;
    return {
      ...verdict,
      counterexample: { ...counterexample, file: saveScenario(property, counterexample.scenario) },
    };
  };
  const { baseline, parts, brokenRun } = result;
  if (parts) {
    const labels = labelsOf(parts);
    const savedParts = parts.map((part, index) =>
      saveCounterexamples(part, path.join(folder, safeName(labels[index])), taken),
    );
    // The merged verdicts repeat counterexamples of the parts, and name the same files.
    const files = new Map(
      savedParts.flatMap((part) =>
        part.verdicts.map(({ counterexample }) => [counterexample?.scenario, counterexample?.file]),
      ),
    );
    const verdicts = result.verdicts.map((verdict) => {
      const { counterexample } = verdict;
      const file = counterexample && files.get(counterexample.scenario);
      return counterexample && file
        ? { ...verdict, counterexample: { ...counterexample, file } }
        : save(verdict);
    });
    return { ...result, verdicts, parts: savedParts };
  }
  return {
    ...result,
    verdicts: result.verdicts.map(save),
    ...(brokenRun && {
      brokenRun: { ...brokenRun, file: saveScenario('broken-invariant', brokenRun.scenario) },
    }),
    ...(baseline && { baseline: saveCounterexamples(baseline, path.join(folder, 'baseline'), taken) }),
  };
}
