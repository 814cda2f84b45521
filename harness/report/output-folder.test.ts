import { mkdirSync, readdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { BrokenInvariant } from '../../model/kernel/invariant.ts';
import { scratchFolder, textsIn } from '../cli/testing/run-cli.ts';
import { loadScenario } from '../config/cluster/scenario-file.ts';
import { InputError } from '../io/input-error.ts';
import type { Result } from '../result/result.ts';
import { search } from '../search/search.ts';
import { herd } from '../search/testing/clusters.ts';
import { mergeResults } from './merge.ts';
import { prepareOutputFolder, writeOutputs } from './output-folder.ts';
import { counterexampleOf, held, HOSTILE, resultOf, violated } from './testing/results.ts';
import { writeTogether, writeWhole } from '../io/write-file.ts';

const read = (...parts: string[]) => readFileSync(path.join(...parts), 'utf8');
const filesOf = ({ verdicts }: Result, dir: string) =>
  verdicts.map(({ counterexample }) => path.relative(dir, counterexample!.file!));

test('writes the reports and every counterexample, and can do so again', async () => {
  const dir = scratchFolder()('new', 'out');
  const result = resultOf([violated('a')], {
    baseline: resultOf([violated('a', { counterexample: counterexampleOf(9) })]),
  });
  await writeOutputs(result, dir);
  const saved = await writeOutputs(result, dir);
  expect(readdirSync(dir, { recursive: true }).sort()).toEqual([
    'counterexamples',
    'counterexamples/a.json',
    'counterexamples/baseline',
    'counterexamples/baseline/a.json',
    'junit.xml',
    'report.html',
    'report.md',
    'result.json',
  ]);
  expect(JSON.parse(read(dir, 'result.json'))).toEqual(saved);
  expect(JSON.parse(read(saved.verdicts[0].counterexample!.file!)).seed).toBe(0);
  expect(JSON.parse(read(saved.baseline!.verdicts[0].counterexample!.file!)).seed).toBe(9);
});

test("a property's name cannot leave the folder or take another's file", async () => {
  const dir = scratchFolder()();
  const names = ['../../up', 'Up', 'NUL', '日本', '..', 'x'.repeat(300), HOSTILE];
  const saved = await writeOutputs(resultOf(names.map((name) => violated(name))), dir);
  const files = filesOf(saved, path.join(dir, 'counterexamples'));
  expect(files.slice(0, 6)).toEqual([
    'up.json',
    'up-2.json',
    '_nul.json',
    '_.json',
    '_-2.json',
    `${'x'.repeat(80)}.json`,
  ]);
  expect(files[6]).toMatch(/^[\w.-]+$/);
});

test('leaves what it did not write', async () => {
  const dir = scratchFolder()();
  writeWhole(path.join(dir, 'notes.txt'), 'mine');
  writeWhole(path.join(dir, 'counterexamples', 'a.json'), 'mine');
  expect(filesOf(await writeOutputs(resultOf([violated('a')]), dir), dir)).toEqual([
    'counterexamples/a-2.json',
  ]);
  await writeOutputs(resultOf([held('a')]), dir);
  expect([read(dir, 'notes.txt'), read(dir, 'counterexamples', 'a.json')]).toEqual(['mine', 'mine']);

  writeFileSync(path.join(dir, 'junit.xml'), '<testsuites name="vitest"/>');
  expect(() => prepareOutputFolder(dir)).toThrow(/junit.xml: kube-stampede did not write this/);
  await expect(writeOutputs(resultOf([]), dir)).rejects.toThrow(InputError);
  expect(read(dir, 'junit.xml')).toContain('vitest');
});

const seeded = (seed: number, fields: Partial<Result> = {}) =>
  resultOf([violated('a', { counterexample: counterexampleOf(seed) })], {
    name: `cluster-${seed}`,
    ...fields,
  });
const seedsIn = (dir: string) =>
  Object.entries(textsIn(path.join(dir, 'counterexamples')))
    .map(([name, text]) => `${name.replace(/-\w{16}/, '')} ${JSON.parse(text).seed}`)
    .sort();

test("a drill leaves a search's counterexample where it is, however often it is run", async () => {
  const dir = scratchFolder()();
  await writeOutputs(seeded(1), dir);
  await writeOutputs(seeded(2, { command: 'drill' }), dir);
  const again = await writeOutputs(seeded(2, { command: 'drill' }), dir);
  expect(filesOf(again, dir)).toEqual(['counterexamples/a-2.json']);
  expect(seedsIn(dir)).toEqual(['a-2.json 2', 'a.json 1']);
});

test('the latest counterexample and profile have the plain names, and the earlier ones are kept', async () => {
  const dir = scratchFolder()();
  for (const seed of [1, 2]) await writeOutputs(seeded(seed), dir, { 'profile.yaml': `stampede/v1 ${seed}` });
  expect(seedsIn(dir)).toEqual(['a.json 2', 'earlier/a.json 1']);
  expect(read(dir, 'profile.yaml')).toBe('stampede/v1 2');
  expect(Object.values(textsIn(path.join(dir, 'earlier')))).toEqual(['stampede/v1 1']);
});

test('of runs that share a folder, one has every report, and none loses its counterexample', async () => {
  const dir = scratchFolder()();
  await Promise.all([1, 2, 3].map((seed) => writeOutputs(seeded(seed), dir)));
  const { name, verdicts } = JSON.parse(read(dir, 'result.json'));
  for (const report of ['report.html', 'report.md', 'junit.xml']) expect(read(dir, report)).toContain(name);
  expect(JSON.parse(read(verdicts[0].counterexample.file))).toEqual(verdicts[0].counterexample.scenario);
  expect(seedsIn(dir)).toHaveLength(3);
});

test('a run that was killed while it wrote does not block the folder for good', async () => {
  const dir = scratchFolder()();
  mkdirSync(path.join(dir, '.stampede-lock'));
  utimesSync(path.join(dir, '.stampede-lock'), 0, 0);
  await writeOutputs(resultOf([held('a')]), dir);
  expect(readdirSync(dir).sort()).toEqual(['junit.xml', 'report.html', 'report.md', 'result.json']);
});

test('each part of a merged result has a folder of its own', async () => {
  const dir = scratchFolder()();
  const parts = ['1.30', '1.31'].map((kubernetesVersion) => resultOf([violated('a')], { kubernetesVersion }));
  const saved = await writeOutputs(mergeResults(parts), dir);
  expect([saved, ...saved.parts!].flatMap((result) => filesOf(result, dir))).toEqual([
    'counterexamples/1.30/a.json',
    'counterexamples/1.30/a.json',
    'counterexamples/1.31/a.json',
  ]);
});

test('a folder that cannot be written is refused beforehand, with the cause', () => {
  const dir = scratchFolder()();
  writeFileSync(path.join(dir, 'counterexamples'), '');
  const under = path.join(dir, 'counterexamples', 'out');
  expect(() => prepareOutputFolder(under)).toThrow(
    `${under}: cannot be written: a file stands where a folder is needed`,
  );
  expect(() => prepareOutputFolder(dir)).toThrow(/counterexamples: kube-stampede did not write this/);
  expect(() => prepareOutputFolder('')).toThrow(/needs the name of a folder/);
});

test.each([
  ['taken', 'a folder has that name'],
  ['old/below', 'a file stands where a folder is needed'],
])('when %s cannot be written, the other files stay as they were', (name, cause) => {
  const at = scratchFolder({ old: 1 });
  mkdirSync(at('taken'));
  const files = new Map(['old', 'new', name].map((file) => [at(file), '2']));
  expect(() => writeTogether(files)).toThrow(cause);
  expect(textsIn(at())).toEqual({ old: '1' });
});

test("a replay keeps another replay's reports, and makes no copy of its own", async () => {
  const dir = scratchFolder()();
  const first = resultOf([violated('a')], { command: 'replay' });
  await writeOutputs(first, dir);
  await writeOutputs({ ...first, stats: { ...first.stats, wallSeconds: 9 } }, dir);
  expect(readdirSync(dir)).not.toContain('earlier');
  const { 'counterexamples/a.json': scenario, ...reports } = textsIn(dir);
  await writeOutputs(
    resultOf([violated('a', { counterexample: counterexampleOf(9) })], { command: 'replay' }),
    dir,
  );
  const [kept] = readdirSync(path.join(dir, 'earlier'));
  expect(textsIn(path.join(dir, 'earlier', kept))).toEqual(reports);
  expect(read(dir, 'counterexamples/a.json')).toBe(scenario);
});

test('a broken invariant makes a search partial, and its scenario is saved', async () => {
  const monitor = () => {
    throw new BrokenInvariant('seats add up');
  };
  const property = { name: 'a', severity: 'must', statement: '', needs: [], monitor } as const;
  const found = await search(herd(), { runs: 2, properties: [property] });
  const dir = scratchFolder()();
  const saved = await writeOutputs(found, dir);
  expect(saved).toMatchObject({ complete: false, verdicts: [{ status: 'not-exercised' }] });
  expect(saved.notes?.join()).toContain('seats add up');
  expect(saved.brokenRun?.file).toBe(path.join(dir, 'counterexamples', 'broken-invariant.json'));
  expect(await loadScenario(saved.brokenRun!.file!)).toEqual(found.brokenRun!.scenario);
});
