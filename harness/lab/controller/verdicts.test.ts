import { expect, test } from 'vitest';
import { seconds } from '../../../model/kernel/units.ts';
import { selectProperties } from '../../search/select.ts';
import { CLIENT_PROPERTIES } from './faults.ts';
import { notWatching } from './informers.ts';
import { retryCommand } from './invocation.ts';
import { wasCutOffFromLease } from './leases.ts';
import { notesOn } from './notes.ts';
import { parseAccepted } from './accepted.ts';
import { programName } from './program-name.ts';
import { printRequestLog } from './request-log.ts';
import { cutAt3, INFORMER, list, PODS, sent, faultRun, watch } from './testing/traffic.ts';
import { describeRun, judgeRun, verdictsOf } from './verdicts.ts';

const THROTTLED = { status: 429, retryAfter: 7 };

function verdictOn(property, ...runs) {
  const properties = selectProperties(CLIENT_PROPERTIES);
  const judged = runs.map((one) => judgeRun(one, properties, 'operator', { name: 'controller' }));
  return verdictsOf(judged, properties, { retry: ({ value }) => `again ${value}` }).find(
    (verdict) => verdict.property === property,
  )!;
}

test('a failure comes with the rule, the requests, the mend and the way to try again', () => {
  const early = faultRun('list-429-retry-after', [
    list(1, THROTTLED),
    list(6, THROTTLED),
    list(15),
    watch(15.1),
  ]);
  expect(verdictOn('retry-after-honored', early)).toMatchObject({
    status: 'violated',
    offenders: ['operator'],
    details: {
      lines: [
        expect.stringMatching(/^The rule: /),
        '   0.00 s  the fault begins: 429 with Retry-After: 7 for the first list',
        '   1.00 s  list pods → 429, Retry-After: 7',
        '   6.00 s  list pods → 429, Retry-After: 7',
      ],
      mend: expect.stringContaining('Retry-After'),
      retry: 'again list-429-retry-after',
    },
  });
});

test("two informers of the same objects are not taken for one that doesn't wait", () => {
  const exchanges = [list(1, THROTTLED), list(1.1, THROTTLED), list(8.01), list(8.11)];
  const status = (copies) =>
    verdictOn(
      'retry-after-honored',
      faultRun('list-429-retry-after', exchanges, { informers: [{ ...INFORMER, copies }] }),
    ).status;
  expect([status(2), status(1)]).toEqual(['held', 'violated']);
});

test('creates of different objects are no retries of one another', () => {
  const create = (at, name) =>
    sent(at, 'POST', PODS, { ...THROTTLED, body: JSON.stringify({ metadata: { name }, at }) });
  const status = (second) =>
    verdictOn(
      'retry-after-honored',
      faultRun('write-429-retry-after', [create(1, 'a'), create(2, second), create(10, 'a')]),
    ).status;
  expect([status('b'), status('a')]).toEqual(['held', 'violated']);
});

test('a list beside an open watch is no relist', () => {
  const exchanges = [...cutAt3(), watch(3.1), list(3.2)];
  expect(verdictOn('watches-resume', faultRun('watch-closed', exchanges)).status).toBe('held');
});

test.each([
  [
    { outcome: 'exited', exit: { code: 0, signal: null, at: seconds(4) } },
    'it exited with status 0, 1 s into the test',
  ],
  [
    { outcome: 'stalled', behind: [INFORMER] },
    'no valid watch on pods: it was still running, and had asked for nothing',
  ],
  [{ outcome: 'check-failed' }, 'the --converged check still failed 76 s after the fault ended'],
])('not converging is told as it was (%#)', (fields, reason) => {
  const verdict = verdictOn('eventual-convergence', faultRun('watch-closed', cutAt3(), fields));
  expect(verdict).toMatchObject({ status: 'violated', reason: expect.stringContaining(reason) });
});

test.each(['undecided', 'excused', 'no-start', 'not-met'])(
  'a run that is %s never counts as converged',
  (outcome) => {
    const unjudged = faultRun('restart', cutAt3('reset'), { outcome });
    expect(verdictOn('eventual-convergence', unjudged).status).toBe('not-exercised');
    expect(notesOn([unjudged], 1, true)).toEqual([expect.stringContaining(': restart.')]);
  },
);

test('a watch counts once it has lasted, and only from a version that the controller was given', () => {
  const behind = (version, at) =>
    notWatching([INFORMER], [list(0), watch(1, { version })], seconds(at)).length;
  expect([behind(10, 1.5), behind(10, 3), behind(11, 3)]).toEqual([1, 0, 1]);
});

test.each([
  [['./bin/manager', '--leader-elect'], 'manager'],
  [['env', 'A=1', '/usr/bin/python3', '-u', 'operator.py'], 'operator.py'],
  [['sh', '-c', 'exec kube-scheduler --kubeconfig="$KUBECONFIG"'], 'kube-scheduler'],
  [['go', 'run', '.'], 'go'],
  [['python3', '-m', 'kopf', 'run'], 'kopf'],
  [['python3', '/env/bin/kopf', 'run', '--standalone', 'handlers.py'], 'handlers.py'],
  [['java', '-XX:+UseSerialGC', '-cp', 'lib/client.jar', 'widgets.Operator', 'SECRET'], 'widgets.Operator'],
  [['java', '-Xmx1g', '-jar', 'target/gadgets.jar', 'SECRET'], 'gadgets.jar'],
  [['node', 'client-node/main.ts'], 'client-node'],
  [['node', '--import', './tracing.mjs', 'dist/index.js'], 'widgets'],
  [['node', '--token', 'SECRET', 'operator.mjs'], 'operator.mjs'],
  [['npx', '--registry', 'https://me:SECRET@registry.test', 'operator'], 'npx'],
  [['sh', '-c', 'TOKEN="a SECRET b" operator'], 'sh'],
])('%j is called %s', (command, name) => {
  expect(programName(command, '/home/widgets')).toBe(name);
});

test('the command that tries one fault again keeps every word as it was', () => {
  const asked = {
    command: ['sh', '-c', 'run "$KUBECONFIG"'],
    apply: ['my crd.yaml', '-x.yaml'],
    converged: "it's fine",
  };
  expect(
    retryCommand(
      { ...asked, convergeWithin: seconds(90) },
      { option: '--fault', value: 'restart', folder: 'restart' },
    ),
  ).toBe(
    `npx kube-stampede test-controller --fault restart --apply 'my crd.yaml' --apply=-x.yaml --converged 'it'\\''s fine' ` +
      `--converge-within 1m30s --output-dir stampede-out/retries/restart -- sh -c 'run "$KUBECONFIG"'`,
  );
});

test.each(['check-failed', 'no-start'])(
  'what a run printed when it ended as %s is for the terminal alone',
  (outcome) => {
    const run = faultRun('watch-closed', cutAt3(), { outcome, output: 'token=SECRET' });
    const stored = [verdictOn('eventual-convergence', run), notesOn([run], 1, true)];
    expect(JSON.stringify(stored)).not.toContain('SECRET');
    const judged = judgeRun(run, selectProperties(['eventual-convergence']), 'operator', {
      name: 'controller',
    });
    expect(describeRun(judged)).toContain('token=SECRET');
  },
);

test('a leader is excused only when the lab kept it from renewing, and it has not renewed since', () => {
  const renew = (at, status = 200, held = true, length = 15) =>
    sent(at, 'PUT', '/apis/coordination.k8s.io/v1/namespaces/a/leases/b', {
      status,
      lease: status === 200 ? { held, seconds: length } : undefined,
    });
  const excused = (exchanges, awayUntil, exitedAt = 15) =>
    wasCutOffFromLease(exchanges, seconds(exitedAt), seconds(awayUntil));
  expect(excused([renew(0), renew(2)], 11)).toBe(true);
  expect(excused([renew(0), renew(2), renew(4, 0), renew(14, 200, false)], -1)).toBe(true);
  expect(excused([renew(0), renew(2), renew(12)], 11)).toBe(false);
  expect(excused([renew(0), renew(2), renew(12)], 11, 30)).toBe(false);
  expect(excused([renew(0), renew(2), renew(12), renew(14, 500)], 11, 30)).toBe(true);
  expect(excused([renew(0), renew(2), renew(14), list(14.5, THROTTLED)], 11)).toBe(false);
  expect(excused([renew(0), renew(2), renew(14)], 11)).toBe(true);
  expect(excused([renew(10), renew(12), renew(14)], 11)).toBe(false);
  expect(excused([renew(0, 200, true, 137)], 11)).toBe(false);
  expect(excused([renew(0), renew(2)], -1)).toBe(false);
  expect(excused([renew(0), renew(6), renew(12)], 11)).toBe(false);
  expect(excused([], 11)).toBe(false);
});

test.each([
  [['eventual-convergence'], 'no reason given', 'watch-closed'],
  [['eventual-convergence:watch-closed=known'], undefined, 'killed'],
  [
    ['eventual-convergence:watch-closed=a=b', 'eventual-convergence:killed=later'],
    'a=b; later',
    'watch-closed',
  ],
  [['no-retry-storm'], undefined, 'watch-closed'],
])('with %j accepted, the verdict is accepted as %j and tells of %s', (texts, accepted, fault) => {
  const properties = selectProperties(['eventual-convergence']);
  const runs = ['watch-closed', 'killed'].map((name) =>
    judgeRun(faultRun(name, cutAt3(), { outcome: 'check-failed' }), properties, 'operator', {
      name: 'controller',
    }),
  );
  const [verdict] = verdictsOf(runs, properties, {
    retry: ({ value }) => value,
    accepted: texts.map(parseAccepted),
  });
  expect([verdict.status, verdict.accepted, verdict.details?.retry]).toEqual(['violated', accepted, fault]);
});

test.each([
  ['eventual-convergance', /no property "eventual-convergance".*eventual-convergence/],
  ['no-retry-storm:kiled', /no fault "kiled".*killed/],
])('--accept %s is refused', (text, message) => {
  expect(() => parseAccepted(text)).toThrow(message);
});

test('wrong objects break convergence, with a mend for their fault and without their values', () => {
  const defects = [
    {
      check: 'field-differs',
      resource: 'secrets',
      name: 'a',
      text: 'Secret a differed in data.key',
      values: 'SECRET',
    },
  ];
  const verdict = verdictOn(
    'eventual-convergence',
    faultRun('write-500', cutAt3(), { outcome: 'diverged', defects }),
  );
  expect(verdict).toMatchObject({
    reason: 'under write-500, 76 s after the fault ended, Secret a differed in data.key',
    checks: ['field-differs'],
    details: { mend: expect.stringContaining('whenever a write for it fails') },
  });
  expect(JSON.stringify(verdict)).not.toContain('SECRET');
});

test('a shrunk failure also tells of the run that had the whole time', () => {
  const properties = selectProperties(['eventual-convergence']);
  const [whole, short] = [89, 29].map((end) =>
    judgeRun(
      faultRun('killed', cutAt3(), { outcome: 'check-failed', endedAt: seconds(end) }),
      properties,
      'operator',
      { name: 'controller' },
    ),
  );
  const [{ reason, details }] = verdictsOf([whole], properties, {
    retry: String,
    shrunk: new Map([['eventual-convergence', short]]),
  });
  expect(reason).toContain('15 s after');
  expect(details.lines).toContainEqual(expect.stringMatching(/^First found under killed, .* 75 s after/));
});

test('the request log has each request, and no body or query', () => {
  const exchanges = [
    sent(1, 'POST', '/api/v1/namespaces/a/secrets?x=SECRET', {
      ...THROTTLED,
      body: '{"metadata":{"name":"b"},"data":"SECRET"}',
    }),
    sent(2, 'GET', '/healthz?token=SECRET'),
  ];
  const log = printRequestLog([faultRun('write-429', exchanges)]);
  expect(log).not.toContain('SECRET');
  expect(
    log
      .trim()
      .split('\n')
      .slice(2)
      .map((line) => JSON.parse(line)),
  ).toMatchObject([
    {
      scenario: 'write-429',
      at: 1,
      verb: 'create',
      resource: 'secrets',
      namespace: 'a',
      name: 'b',
      status: 429,
      retryAfter: 7,
    },
    { at: 2, path: '/healthz', status: 200 },
  ]);
});
