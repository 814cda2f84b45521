/** The planted bugs, and the cases in which a verdict is easily wrong. `npm run measure:controllers` makes whole runs. */
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { afterAll, describe, test } from 'vitest';
import { MINUTE, SECOND } from '../../../model/kernel/units.ts';
import { quoteShell } from '../../../text/escape.ts';
import { testController as fromTheLibrary } from '../../library/index.ts';
import { toHold } from '../../library/to-hold.ts';
import { assetsOf } from '../servers/testing/servers.ts';
import { testController } from './test-controller.ts';
import { BUGS, operatorWith, signsOf } from './testing/bugs.ts';
import { controllerManager, prometheus } from './testing/components.ts';

const assets = assetsOf('1.34');
const scratch = mkdtempSync(path.join(tmpdir(), 'operator-test-'));
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

/** These tests share a machine with several servers. */
const run = (options) => testController({ startTimeout: 2 * MINUTE, jobs: 1, ...options }, { assets });
const violations = ({ verdicts }) =>
  verdicts.filter(({ status }) => status === 'violated').map(({ reason }) => reason);

const CAUGHT = '$name is caught, and shrunk to three steps or fewer';
const EASILY_MISSED = [
  'finalizes-only-on-event',
  'hot-on-refused',
  'hot-on-conflict',
  'status-triggers-itself',
];

async function isCaught(bug, { expect }) {
  const scenarios = bug.fault ? { fault: [bug.fault] } : { fault: ['watch-reset'], runs: 1, seed: bug.seed };
  const { result, shrunk } = await run({
    ...operatorWith(bug.name, ...(bug.needs ?? [])),
    ...scenarios,
    convergeWithin: 8 * SECOND,
    jobs: 2,
  });
  const shortest = shrunk.get(bug.breaks);
  expect(result.verdicts.find(({ property }) => property === bug.breaks)?.status).toBe('violated');
  expect(signsOf(shortest, bug.breaks)).toEqual(expect.arrayContaining([expect.toBeOneOf(bug.signs)]));
  expect(shortest.steps.length).toBeLessThanOrEqual(3);
}

describe.concurrent('a verdict that is easily wrong', () => {
  test.for(BUGS.filter(({ name }) => EASILY_MISSED.includes(name)))(CAUGHT, isCaught);

  test("kube-controller-manager's two writers of a node, and its streaming lists, are no faults", async ({
    expect,
  }) => {
    const { result } = await run({
      command: controllerManager(assets, 'ttl-controller', 'node-lifecycle-controller'),
      fault: ['write-429-retry-after', 'list-500'],
    });
    expect(result.name).toBe('kube-controller-manager');
    expect(violations(result)).toEqual([]);
    for (const property of ['retry-after-honored', 'backoff-on-failure'])
      expect(toHold(result, property).pass).toBe(true);
  });

  test("Prometheus' two informers of pods both resume after a restart", async ({ expect }) => {
    const { result, runs } = await run({ command: prometheus('pod', 'endpoints'), fault: ['restart'] });
    expect(result.name).toBe('prometheus');
    expect(runs[0].informers.find(({ asked }) => asked.resource === 'pods').copies).toBe(2);
    expect(violations(result)).toEqual([]);
    expect(toHold(result, 'watches-resume').pass).toBe(true);
  });

  test('one with a finalizer passes a check of state outside the cluster, which its copies may not share', async ({
    expect,
  }) => {
    const records = mkdtempSync(path.join(scratch, 'records-'));
    const gadgets = `${quoteShell(path.join(assets, 'kubectl'))} get gadgets -o name | cut -d/ -f2`;
    const { command, apply } = operatorWith();
    const { result, runs } = await run({
      ...{ apply, command: ['env', `RECORDS=${records}`, ...command], fault: ['watch-410'], jobs: 2 },
      converged: `[ "$(${gadgets})" = "$(LC_ALL=C ls ${quoteShell(records)})" ]`,
    });
    expect(runs.map(({ outcome }) => outcome)).toEqual(['converged']);
    expect(result.notes).toContainEqual(expect.stringContaining('The runs went one at a time'));
    expect(readdirSync(records)).toEqual([]);
  });

  test.for([
    ['after it has renewed late', 'renews-late'],
    ['after it has lost its lease', 'short-lease'],
  ])('a leader that crashes on a 429 %s is not excused', async ([, lease], { expect }) => {
    const { result } = await run({ ...operatorWith('leads', lease, 'crashes-on-429'), steps: 'restart' });
    expect(violations(result)).toEqual([
      expect.stringMatching(/^under restart, it exited with status 1, .* after a 429$/),
    ]);
  });
});

describe.concurrent('an operator', () => {
  test.for(BUGS.filter(({ name }) => !EASILY_MISSED.includes(name)))(CAUGHT, isCaught);

  test('one that leaves a conflict to the event of the newer version recovers', async ({ expect }) => {
    const { runs } = await run({ ...operatorWith('awaits-newer-version'), fault: ['write-409'] });
    expect(runs).toMatchObject([{ outcome: 'converged' }]);
  });

  test('the steps that a failure prints fail again, and pass without the bug', async ({ expect }) => {
    const steps = 'killed, delete Gadget/sample';
    const [broken, sound] = await Promise.all(
      [['finalizes-only-on-event'], []].map((switches) =>
        run({ ...operatorWith(...switches), steps, convergeWithin: 8 * SECOND }),
      ),
    );
    expect(violations(broken.result)).toEqual([
      expect.stringContaining('Gadget default/sample was still terminating'),
    ]);
    expect(broken.result.verdicts.flatMap(({ details }) => details?.retry ?? [])).toEqual([
      expect.stringContaining(`--steps '${steps}'`),
    ]);
    const { pass, message } = toHold(sound.result);
    expect(pass, message()).toBe(true);
  });

  test('two writers of one object, two informers of one resource and a slow fallback are no faults', async ({
    expect,
  }) => {
    const fault = ['write-429-retry-after', 'list-500', 'restart'];
    const { result } = await run({
      ...operatorWith('two-writers', 'two-informers', 'streams-first'),
      fault,
      jobs: 2,
    });
    expect(violations(result)).toEqual([]);
    for (const property of ['retry-after-honored', 'backoff-on-failure', 'watches-resume'])
      expect(toHold(result, property).pass).toBe(true);
  });

  test('a leader that loses its lease is followed until it has recovered', async ({ expect }) => {
    const { runs } = await run({ ...operatorWith('leads', 'short-lease'), fault: ['restart'] });
    expect(runs).toMatchObject([{ outcome: 'converged', stepDowns: [expect.any(Number)] }]);
  });

  test('the library takes a kustomize folder and names the program behind a wrapper', async ({ expect }) => {
    const { command, apply } = operatorWith();
    const wrapper = path.join(scratch, 'run.sh');
    writeFileSync(wrapper, `timeout 600 ${command.map(quoteShell).join(' ')}\n`);
    const options = {
      command: ['sh', wrapper],
      apply: [path.dirname(apply[0])],
      assets,
      startTimeout: '2m',
      jobs: 1,
    };
    const result = await fromTheLibrary({ ...options, steps: 'stale-cache, edit Gadget/built-sample' });
    expect(result.name).toBe('operator.mjs');
    expect(toHold(result, 'eventual-convergence').pass).toBe(true);
  });
});
