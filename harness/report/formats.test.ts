import { stripVTControlCharacters } from 'node:util';
import { marked } from 'marked';
import { describe, expect, test } from 'vitest';
import { renderJson } from './json.ts';
import { renderJunit } from './junit.ts';
import { mergeResults } from './merge.ts';
import { renderHtml, renderMarkdown, renderTerminal } from './report.ts';
import {
  counterexampleOf,
  held,
  HOSTILE,
  resultNamed,
  resultOf,
  storyOf,
  timelineOf,
  violated,
} from './testing/results.ts';
import { answerOf, budgetUsedOf } from './wording.ts';

const plain = (result: Parameters<typeof renderTerminal>[0]) =>
  renderTerminal(result, { color: false, verbose: true });
const should = violated('polite', { severity: 'should' });
const unexercised = held('idle', { status: 'not-exercised', exercised: 0 });

describe('the answer', () => {
  test.each([
    ['Holds', 'good', resultOf([held('a'), unexercised, should])],
    ['Holds', 'good', resultOf([held('a'), violated('b', { accepted: 'known' })])],
    ['Violated', 'bad', resultOf([held('a'), violated('b')], { complete: false })],
    ['Violated', 'bad', resultOf([held('a'), should], { demands: { strict: true } })],
    ['Violated', 'warning', resultOf([should])],
    ['Partial', 'warning', resultOf([held('a')], { complete: false })],
    ['Not shown', 'warning', resultOf([unexercised])],
    ['Not shown', 'bad', resultOf([held('a'), unexercised], { demands: { named: ['a', 'idle'] } })],
  ])('%#: %s, %s', (label, tone, result) => {
    expect(answerOf(result)).toMatchObject({ label, tone });
  });

  test('of several results says how many fail', () => {
    const merged = mergeResults([
      resultOf([held('a')]),
      resultOf([violated('a')], { kubernetesVersion: '1.30' }),
    ]);
    expect(answerOf(merged).sentence).toBe('1 of the 2 results violates 1 "must" property: a.');
    expect(plain(merged)).toMatch(/^VIOLATED: 1 of the 2 results/);
  });

  test('never rounds a use of the budget onto the wrong side of it', () => {
    const shown = [0.999, 1, 1.001, 0.29, 41].map((budgetUsed) => budgetUsedOf(held('a', { budgetUsed })));
    expect(shown).toEqual(['99%', '100%', '101%', '29%', '41×']);
  });
});

describe('the terminal', () => {
  const saved = { ...counterexampleOf(), file: 'my out/a.json' };
  const baseline = resultOf([should, violated('a', { counterexample: saved }), violated('b')], {
    kubernetesVersion: '1.30',
  });
  const compared = resultOf(
    [held('polite', { severity: 'should' }), held('a', { budgetUsed: 0.2 }), held('b'), unexercised],
    { baseline },
  );

  test("tells a baseline's first must violation in full, and lists the rest", () => {
    expect(plain(compared)).toMatchInlineSnapshot(`
      "HOLDS: production on Kubernetes 1.37 violates no "must" property in 20 runs: 3 properties held.
             Go for the change from 1.30 to 1.37.
             1 property not exercised, so neither held nor violated.

      Baseline: production on Kubernetes 1.30 violates 2 "must" properties: a and b.

      Better: polite, a and b

      Findings, the gravest and likeliest first
        - On 1.30 (baseline), a (must): if you restart every client, kubelets included, a broke at 11
          copies.
        Replay: npx kube-stampede replay 'my out/a.json'

        Property  Severity  1.37           Runs  Budget    1.30 (baseline)  Runs  Budget
        a         must      held             10     20%    violated           10    4.1×
        b         must      held             10            violated           10    4.1×
        idle      must      not exercised
        polite    should    held             10            violated           10    4.1×
        Runs: those that exercised the property. Budget: the most of it that was used.

      a (must): violated on 1.30 (baseline)
        a broke at 11 copies

        1 command on 12 nodes and kubelet:
         5.0 s > restart kubelet
         6.5 s   kubelet lists pods again
        12.0 s ! kubelet made etcd scan 11 copies

        At fault: kubelet
        Worst run: etcd scanned 41 copies
        Replay: npx kube-stampede replay 'my out/a.json'

      production on Kubernetes 1.30, the baseline, also violates:
        - b (must): b broke at 11 copies
        - polite (should): polite broke at 11 copies

      What this rests on
        Evidence       A model whose rules for this release come from upstream source, not from recordings
                       of real servers.
        Figures        Latencies follow from measured costs and the stated capacities.
        Effort         20 runs, seed 7, 31,000 events, 68 min 20 s simulated in 4.2 s
        Assumed        apiServers.memory: 32Gi
        Not exercised  idle

      HOLDS: production on Kubernetes 1.37 violates no "must" property in 20 runs: 3 properties held.
      "
    `);
  });

  test('says the same in color', () => {
    const colored = renderTerminal(compared, { color: true, verbose: true });
    expect(colored).not.toBe(plain(compared));
    expect(stripVTControlCharacters(colored)).toBe(plain(compared));
  });

  test('fits 100 columns, with long reasons and with eight releases', () => {
    const long = violated('a-property-with-a-long-name', { reason: 'etcd scanned '.repeat(40) });
    const releases = [0, 1, 2, 3, 4, 5, 6, 7].map((minor) =>
      resultOf([long, unexercised], { kubernetesVersion: `1.3${minor}` }),
    );
    const lines = plain(mergeResults(releases)).split('\n');
    expect(lines.filter(({ length }) => length > 100)).toEqual([]);
    expect(lines.filter((line) => line.includes('Property')).join()).toMatch(/1\.30.*1\.33.*1\.37/);
  });

  test('tells a single run once, however many properties it breaks', () => {
    const text = plain(
      resultOf([violated('a'), violated('b')], {
        command: 'drill',
        story: storyOf(),
        timeline: timelineOf(),
      }),
    );
    expect(text.match(/lists pods again/g)).toHaveLength(1);
    expect(text).toMatch(/until all caught up +4 s/);
    expect(text).toMatch(/kubelet +50 +900 +4 +3 +0 +12 of 12/);
  });
});

test('junit.xml fails what the exit status fails, and passes only what held', () => {
  const verdicts = [held('a'), violated('b'), should, violated('c', { accepted: 'known' }), unexercised];
  const outcomes = (fields: object) =>
    [...renderJunit(resultOf(verdicts, fields)).matchAll(/<testcase .*?(?:\/>|>\s*<(\w+))/g)]
      .map(([, outcome]) => outcome ?? 'passed')
      .join();
  expect(outcomes({ baseline: resultOf([violated('a')]) })).toBe('passed,failure,skipped,skipped,skipped');
  expect(outcomes({ demands: { strict: true, named: ['idle'] } })).toBe(
    'passed,failure,failure,skipped,failure',
  );
  expect(outcomes({ complete: false })).toBe('passed,failure,skipped,skipped,skipped,error');
  expect(renderJunit(resultOf(verdicts))).toContain('tests="5" failures="1" errors="0" skipped="3"');
});

test('every format shows the story, the advice and what the verdict rests on', async () => {
  const remedy = {
    title: 'Upgrade',
    change: '-old\n+newer',
    before: '41 copies',
    after: '2 copies',
    runs: 30,
  };
  const advice = [
    { ...remedy, outcome: 'worked' as const },
    { ...remedy, title: 'Seats', outcome: 'broke-another' as const, broke: ['fairness'] },
  ];
  const result = resultOf([
    violated('a', { advice, details: { lines: ['GET /pods 429'], mend: 'Wait.' } }),
    unexercised,
  ]);
  for (const text of [plain(result), renderMarkdown(result), await renderHtml(result)]) {
    for (const part of [
      'lists pods again',
      'etcd scanned 41 copies',
      '+newer',
      '41 copies → 2 copies',
      'broke fairness',
      'GET /pods 429',
      'Wait.',
      'upstream source',
      '32Gi',
      'Not exercised',
    ]) {
      expect(text).toContain(part);
    }
  }
});

describe('violations with one cause', () => {
  const whole = counterexampleOf();
  const steps = [{ at: 1, role: 'violation' as const, text: 'harm: leases expired' }];
  const fullSize = { ...whole, file: 'full.json', story: { cast: '1,200 nodes', steps } };
  const stats = {
    runs: 300,
    fullSizeRuns: 140,
    fixedRuns: 100,
    events: 1,
    simulatedSeconds: 1,
    wallSeconds: 1,
  };
  const result = resultOf(
    [
      violated('harm', {
        cause: 'root',
        reason: 'leases expired',
        counterexample: counterexampleOf(1, 'victim'),
      }),
      violated('root', {
        likelihood: 'unlucky',
        owner: 'kubernetes',
        upstream: { name: 'loop', wayOut: 'Upgrade.' },
        fullSize,
      }),
    ],
    { stats },
  );

  test('are answered with the cause first', () => {
    expect(answerOf(result)).toMatchObject({
      sentence: expect.stringMatching(/: root and harm\.$/),
      caveats: ['One cause: root (unlucky, Kubernetes) brings about harm.'],
    });
  });

  test.each([plain, renderMarkdown, renderHtml])(
    'are one finding, told at full size (%#)',
    async (render) => {
      const text = await render(result);
      expect(text).toContain('root (must): violated');
      expect(text).not.toMatch(/harm \(must\): violated|victim/);
      expect(text).toMatch(
        /Likelihood[^]*unlucky[^]*known fault .*loop[^]*Upgrade\.[^]*It brings about[^]*1 command on 1,200 nodes/,
      );
      expect(text.match(/leases expired/g)).toHaveLength(1);
      expect(text).toContain('12 nodes and kubelet: restart kubelet');
      expect(text).toContain('replay full.json');
    },
  );

  test('what holds is said to hold in the runs at full size, for one result or several', () => {
    const sound = (seed: number) => resultOf([held('a')], { stats, seed });
    expect(plain(sound(1))).toMatch(/in 140 runs at full size[^]*Runs: those at full size/);
    expect(answerOf(mergeResults([sound(1), sound(2)])).sentence).toContain('in 280 runs at full size');
  });
});

test('every format says what is worse and what is better than the baseline', async () => {
  const baseline = resultOf([held('broke'), violated('mended')], { kubernetesVersion: '1.30' });
  const result = resultOf([violated('broke'), held('mended')], { baseline });
  for (const text of [plain(result), renderMarkdown(result), await renderHtml(result)])
    expect(text.replace(/<[^>]*>/g, ' ')).toMatch(/Worse\W+broke\W+Better\W+mended/);
});

test('a baseline of the same name and release is told apart', () => {
  const text = plain(resultOf([violated('a')], { baseline: resultOf([held('a')]) }));
  expect(text).toMatch(/Severity +this cluster .* the baseline [^]*violated on this cluster/);
});

describe('a hostile name stays text', () => {
  const [hostile, harmless] = [resultNamed(HOSTILE), resultNamed('x')];
  const tags = (markup: string) => markup.replaceAll('<!---->', '').match(/<\/?[\w!]+/g);

  test('in no format does a control character get through', async () => {
    for (const render of [plain, renderJson, renderMarkdown, renderJunit, renderHtml]) {
      expect((await render(hostile)).replaceAll('\n', '')).not.toMatch(/[\p{Cc}\p{Bidi_Control}]/u);
    }
  });

  test('it changes nothing in the structure of HTML, Markdown or XML', async () => {
    expect(tags(await renderHtml(hostile))).toEqual(tags(await renderHtml(harmless)));
    expect(tags(await marked.parse(renderMarkdown(hostile)))).toEqual(
      tags(await marked.parse(renderMarkdown(harmless))),
    );
    expect(tags(renderJunit(hostile))).toEqual(tags(renderJunit(harmless)));
  });

  test('JSON gives it back as it was', () => {
    for (const result of [hostile, resultNamed('\\x41 [\n 1, 2 ]\u007f\\x')])
      expect(JSON.parse(renderJson(result))).toEqual(result);
  });
});

test('a crowded page still tells its first finding, and names the rest', () => {
  const names = Array.from({ length: 14 }, (_, place) => `a-property-with-a-long-name-${place}`);
  const effects = names.map((property) => ({ property, before: '11 copies (budget 10)', after: 'none' }));
  const steps = ['One', 'Two', 'Three'].map((title) => ({ title, effects }));
  const crowded = resultOf(
    names.map((name) => violated(name)),
    { actions: { steps, change: '', runs: 9 } },
  );
  const page = renderTerminal(crowded, { color: false });
  expect(page.split('\n').length).toBeLessThanOrEqual(39);
  expect(page).toMatch(/name-0 \(must\): if you restart[^]*And a-property[^]*One\. [^]*and 13 more/);
});
