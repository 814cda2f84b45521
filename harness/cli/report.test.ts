import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { packageFile } from '../io/package-root.ts';
import { toHold } from '../library/to-hold.ts';
import { loadResults } from '../report/load-results.ts';
import { counterexampleOf, held, resultOf, violated } from '../report/testing/results.ts';
import { runCli, scratchFolder } from './testing/run-cli.ts';

/** Stands for the results that users have kept. Never make it again from newer code. */
const V1 = packageFile('harness', 'report', 'testing', 'result-v1.json');
const SHARDS = [1, 2].map((index) => packageFile(`harness/report/testing/shard-v1-${index}.json`));

test('a result of v1 opens whole, and is rendered again', async () => {
  const at = scratchFolder();
  expect(await loadResults([V1])).toEqual([JSON.parse(readFileSync(V1, 'utf8'))]);
  const { status, stdout } = await runCli('report', V1, '--output-dir', at());
  expect(status).toBe(1);
  for (const text of [
    stdout,
    readFileSync(at('report.html'), 'utf8'),
    readFileSync(at('report.md'), 'utf8'),
  ]) {
    expect(text).toMatch(/ready-means-warm[^]*gracefully restart all apiservers[^]*Upgrade to 1\.34/);
  }
  expect((await runCli('report', at(), '--output-dir', at())).stdout).toBe(stdout);
});

test('shards of 0.2.0 merge with their baseline, and claim no more than they showed', async () => {
  const at = scratchFolder({ newer: resultOf([held('bounded-etcd-load')]) });
  expect(await loadResults(SHARDS)).toEqual(SHARDS.map((file) => JSON.parse(readFileSync(file, 'utf8'))));
  const { status, stdout } = await runCli('report', ...SHARDS, '--verbose', '--output-dir', at('out'));
  expect(status).toBe(1);
  expect(stdout).toMatch(/in 8 runs: [^]*Worse: bounded-etcd-load[^]*What worked: Upgrade/);
  expect(stdout).not.toMatch(/partial|fixed set|those at full size/);
  const beside = await runCli('report', at('out'), at('newer'), '-o', 'json', '--output-dir', at('both'));
  expect(JSON.parse(beside.stdout).parts.map(({ stats }) => stats.runs)).toEqual([8, 20]);
});

test('a merged report names the files of its parts, and keeps no timeline twice', async () => {
  const found = violated('a', { fullSize: counterexampleOf(1) });
  const at = scratchFolder({
    old: resultOf([found], { kubernetesVersion: '1.30' }),
    new: resultOf([held('a')]),
  });
  const { stdout } = await runCli('report', at('old'), at('new'), '-o', 'json', '--output-dir', at('out'));
  const { verdicts, parts } = JSON.parse(stdout);
  for (const size of ['fullSize', 'counterexample']) {
    const { timeline, ...told } = parts[0].verdicts[0][size];
    expect([verdicts[0][size], timeline.points]).toEqual([told, 200]);
    expect(JSON.parse(readFileSync(told.file, 'utf8'))).toMatchObject(told.scenario);
  }
});

test('a result that PowerShell saved reads like a clean one', async () => {
  const at = scratchFolder();
  writeFileSync(at('result.json'), `\uFEFF${readFileSync(V1, 'utf8').replaceAll('\n', '\r\n')}`, 'utf16le');
  expect(await loadResults([at()])).toEqual(await loadResults([V1]));
});

test('results in a row are all read, whatever the order of their keys', async () => {
  const at = scratchFolder();
  const results = [resultOf([held('a')]), resultOf([violated('a')])];
  const reversed = results.map((result) => Object.fromEntries(Object.entries(result).reverse()));
  writeFileSync(at('joined'), reversed.map((result) => JSON.stringify(result)).join('\n'));
  expect(await loadResults([at('joined')])).toEqual(results);
});

test('the exit status is that of the merged result, under what the saved runs demanded', async () => {
  const polite = violated('polite', { severity: 'should' });
  const at = scratchFolder({
    1: resultOf([held('a')], { shard: { index: 1, count: 2 } }),
    2: resultOf([held('a')], { shard: { index: 2, count: 2 } }),
    lenient: resultOf([held('a'), polite]),
    strict: resultOf([held('a'), polite], { demands: { strict: true } }),
  });
  const statusOf = async (...args: string[]) =>
    (await runCli('report', ...args, '--output-dir', at('out'))).status;
  expect(await statusOf(at('1'), at('2'))).toBe(0);
  expect(await statusOf(at('1'))).toBe(2);
  expect(await statusOf(at('lenient'))).toBe(0);
  expect(await statusOf(at('lenient'), '--property', 'polite')).toBe(1);
  expect(await statusOf(at('lenient'), '--property', 'polit')).toBe(2);
  expect(await statusOf(at('strict'))).toBe(1);
  expect(await statusOf(at('strict'), '--property', 'a')).toBe(0);
});

test.each([
  ['exercised nothing', ['idle']],
  ['has no verdict', ['empty']],
  ['has a part that exercised nothing', ['sound', 'idle']],
  ['is partial', ['partial']],
])('a result that %s passes nowhere', async (_, names) => {
  const at = scratchFolder({
    sound: resultOf([held('a')], { name: 'sound' }),
    idle: resultOf([held('a', { status: 'not-exercised', exercised: 0 })]),
    empty: resultOf([]),
    partial: resultOf([held('a')], { complete: false }),
  });
  const { status, stdout } = await runCli(
    'report',
    ...names.map((name) => at(name)),
    '--output-dir',
    at('out'),
  );
  expect(status).toBe(2);
  expect(stdout).not.toContain('HOLDS');
  expect(readFileSync(at('out', 'junit.xml'), 'utf8')).toMatch(/<testsuites [^>]*errors="1"/);
  expect(toHold((await loadResults([at('out')]))[0]).pass).toBe(false);
});

test('a result counts once, however often it is given and wherever it was saved', async () => {
  const at = scratchFolder({ saved: resultOf([violated('a', { fullSize: counterexampleOf(1) })]) });
  await runCli('report', at('saved'), '--strict', '--output-dir', at('copy'));
  const inputs = [at('saved'), at('saved'), at('copy')];
  const { stdout } = await runCli('report', ...inputs, '-o', 'json', '--output-dir', at('out'));
  expect(JSON.parse(stdout)).toMatchObject({
    command: 'check',
    complete: true,
    notes: ['Given more than once, and counted once.'],
    stats: { runs: 20 },
    verdicts: [{ status: 'violated', exercised: 10 }],
  });
});

test('a merged result does not replace one of its inputs', async () => {
  const at = scratchFolder({ 'result.json': resultOf([held('a')]) });
  const before = readFileSync(at('result.json'), 'utf8');
  expect(await runCli('report', at(), V1, '--output-dir', at())).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('is an input'),
  });
  expect(readFileSync(at('result.json'), 'utf8')).toBe(before);
});

test('every bad input is named, with its place and cause', async () => {
  const at = scratchFolder({
    scenario: { kind: 'Scenario' },
    newer: { ...resultOf([]), apiVersion: 'stampede/v2' },
    edited: resultOf([held('a', { status: 'hold' as 'held' })]),
  });
  mkdirSync(at('empty'));
  writeFileSync(at('noted'), '{\n// mine\n}');
  writeFileSync(at('cut'), '{\n"kind": "Res');
  const { status, stderr } = await runCli(
    'report',
    ...['absent', 'empty', 'cut', 'noted', 'scenario', 'newer', 'edited'].map((name) => at(name)),
    '',
  );
  expect(status).toBe(2);
  expect(stderr.replaceAll(`${at()}/`, '')).toMatchInlineSnapshot(`
    "error: absent: no such file
    empty: holds no result.json
    cut:2: the JSON is cut short here
    noted:2: is not valid JSON here
    scenario: is not a result of kube-stampede, which has "kind": "Result"; \`npx kube-stampede replay\` runs a scenario
    newer: apiVersion: expected "stampede/v1", found "stampede/v2"
    edited: verdicts[0].status: cannot be "hold"; did you mean "held"?
    "": no such file
    "
  `);
});
