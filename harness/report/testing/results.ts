import type { Counterexample, Result, Verdict } from '../../result/result.ts';
import type { Story, Timeline } from '../../result/story/types.ts';

export function storyOf(who = 'kubelet'): Story {
  return {
    cast: `12 nodes and ${who}`,
    steps: [
      { at: 5, role: 'command', text: `restart ${who}`, changes: [`${who}: running → stopped`] },
      { at: 6.5, role: 'consequence', text: `${who} lists pods again` },
      { at: 12, role: 'violation', text: `${who} made etcd scan 11 copies` },
    ],
  };
}

export function timelineOf(who = 'kubelet', peak = 900): Timeline {
  const values = Array.from({ length: 200 }, (_, second) => (second === 7 ? peak : 0));
  return {
    stepSeconds: 1,
    points: 200,
    charts: [
      {
        id: 'servers',
        title: who,
        unit: '',
        section: 'recovery',
        states: ['ready', who],
        series: [{ name: who, values: values.map(Math.sign) }],
      },
      {
        id: 'etcd-scanned',
        title: 'Objects scanned by etcd',
        unit: '/s',
        section: 'etcd',
        series: [{ name: who, values }],
        budget: { value: 500, label: who },
      },
      { id: 'throttled', title: who, unit: '/s', section: 'retries', series: [{ name: who, values }] },
      { id: `level:${who}`, title: who, unit: 'seats', section: 'seats', series: [{ name: who, values }] },
    ],
    spans: [{ from: 5, to: 9, label: who, role: 'fault' }],
    recovery: [{ at: 9, server: 0, text: `${who} cache warm` }],
    clients: [
      {
        client: who,
        requests: 50,
        throttled: peak,
        retries: 4,
        relists: 3,
        exits: 0,
        informers: 12,
        converged: 12,
      },
    ],
    healedAt: 9,
    convergeWithin: 300,
    convergedAfter: 4,
  };
}

export function counterexampleOf(run = 0, who = 'kubelet'): Counterexample {
  const cluster = { name: who, kubernetesVersion: '1.30', nodes: 12 };
  return {
    commands: 1,
    run,
    scenario: {
      apiVersion: 'stampede/v1',
      kind: 'Scenario',
      cluster,
      seed: run,
      commands: [{ type: 'restart-clients' }],
    },
    story: storyOf(who),
    timeline: timelineOf(who),
  };
}

export function held(property: string, fields: Partial<Verdict> = {}): Verdict {
  return {
    property,
    severity: 'must',
    status: 'held',
    exercised: 10,
    offenders: [],
    reason: 'It holds.',
    ...fields,
  };
}

export function violated(property: string, fields: Partial<Verdict> = {}): Verdict {
  return held(property, {
    status: 'violated',
    offenders: ['kubelet'],
    reason: `${property} broke at 11 copies`,
    budgetUsed: 4.1,
    worst: { measured: 41, budget: 10, unit: 'copies', reason: 'etcd scanned 41 copies' },
    counterexample: counterexampleOf(),
    ...fields,
  });
}

export function resultOf(verdicts: Verdict[], fields: Partial<Result> = {}): Result {
  return {
    apiVersion: 'stampede/v1',
    kind: 'Result',
    command: 'check',
    name: 'production',
    kubernetesVersion: '1.37',
    seed: 7,
    stampedeVersion: '0.1.0',
    evidence: 'source',
    complete: true,
    assumed: ['apiServers.memory: 32Gi'],
    verdicts,
    stats: { runs: 20, events: 31_000, simulatedSeconds: 4100, wallSeconds: 4.2 },
    ...fields,
  };
}

export const HOSTILE =
  '</script><img src=x onerror=alert(1)> a|b ``` `c` \u001b[31m\u009b2J\u202e\n# [l](http://x) @team ]]> --> "\' $(id) &lt; \\';

/** A result in which everything that a user can name or word is `text`. */
export function resultNamed(text: string): Result {
  const remedy = {
    title: text,
    change: `-${text}\n+${text}`,
    before: text,
    after: text,
    runs: 5,
    file: text,
  };
  const verdict = violated(text, {
    offenders: [text],
    reason: text,
    worst: { measured: 2, budget: 1, unit: text, reason: `${text}!` },
    unreached: [text],
    counterexample: { ...counterexampleOf(0, text), file: text },
    fullSize: { ...counterexampleOf(0, text), file: text },
    likelihood: 'routine',
    owner: 'kubernetes',
    upstream: { name: text, wayOut: text },
    details: { lines: [text], mend: text },
    advice: [
      { ...remedy, outcome: 'worked' },
      { ...remedy, outcome: 'did-not-work' },
      { ...remedy, outcome: 'broke-another', broke: [text] },
    ],
  });
  const fields = {
    name: text,
    kubernetesVersion: text,
    stampedeVersion: text,
    assumed: [text],
    notes: [text],
  };
  const accepted = {
    ...verdict,
    property: `${text}2`,
    accepted: text,
    cause: text,
    counterexample: undefined,
    fullSize: undefined,
    details: { lines: [], retry: text },
  };
  return resultOf([verdict, accepted, { ...accepted, property: `${text}4`, cause: undefined }], {
    ...fields,
    baseline: resultOf([{ ...verdict }], {
      ...fields,
      name: `${text}3`,
      story: storyOf(text),
      timeline: timelineOf(text),
    }),
  });
}
