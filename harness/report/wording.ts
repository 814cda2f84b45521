/** What every report says, as plain text. Each format lays it out and escapes it in its own way. */
import type { Counterexample, Remedy, Result, Verdict } from '../result/result.ts';
import { failures } from '../result/judgment.ts';
import { count, duration, figure, listed } from '../../text/words.ts';
import { quoteShell } from '../../text/escape.ts';

export type Tone = 'good' | 'bad' | 'warning' | 'neutral';

export interface Answer {
  tone: Tone;
  /** A word or two. */
  label: string;
  sentence: string;
  /** What the sentence leaves out and a reader should not miss. */
  caveats: string[];
}

/** A moment of a run, from its start. */
export function moment(seconds: number): string {
  return `${seconds.toFixed(1)} s`;
}

export function subjectOf({ name, kubernetesVersion }: Result): string {
  return /^v?\d/.test(kubernetesVersion) ? `${name} on Kubernetes ${kubernetesVersion}` : name;
}

/** The shortest labels that tell results apart. */
export function labelsOf(results: readonly Result[]): string[] {
  const distinct = (labels: string[]): boolean =>
    new Set(labels).size === labels.length && !labels.includes('');
  const choices = [
    results.map(({ kubernetesVersion }) => kubernetesVersion),
    results.map(({ name }) => name),
    results.map(({ name, kubernetesVersion }) => `${name} ${kubernetesVersion}`),
    results.map(({ command }) => command),
    results.map(({ seed }) => `seed ${seed}`),
  ];
  return choices.find(distinct) ?? choices[2].map((label, index) => `${label} (${index + 1})`);
}

/** Not accepted by the cluster file. Whether it fails the result is for `failures` to say. */
export function isOpenViolation({ status, accepted }: Verdict): boolean {
  return status === 'violated' && accepted === undefined;
}

/** The violated properties: `must`, then `should`, then those that the cluster file accepts. */
export function violationsOf({ verdicts }: Result): Verdict[] {
  const rank = (verdict: Verdict): number =>
    isOpenViolation(verdict) ? Number(verdict.severity === 'should') : 2;
  return verdicts.filter(({ status }) => status === 'violated').sort((a, b) => rank(a) - rank(b));
}

export function standingOf(verdict: Verdict): { tone: Tone; word: string } {
  if (verdict.status === 'held') return { tone: 'good', word: 'held' };
  if (verdict.status === 'not-exercised') return { tone: 'neutral', word: 'not exercised' };
  if (!isOpenViolation(verdict)) return { tone: 'warning', word: 'accepted' };
  return { tone: verdict.severity === 'must' ? 'bad' : 'warning', word: 'violated' };
}

export function answerOf(result: Result): Answer {
  const names = (test: (verdict: Verdict) => boolean): string[] =>
    result.verdicts.filter(test).map(({ property }) => property);
  const musts = names((verdict) => isOpenViolation(verdict) && verdict.severity === 'must');
  const shoulds = names((verdict) => isOpenViolation(verdict) && verdict.severity === 'should');
  const accepted = names((verdict) => verdict.status === 'violated' && !isOpenViolation(verdict));
  const held = names(({ status }) => status === 'held');
  const unexercised = names(({ status }) => status === 'not-exercised');
  const properties = (some: string[], kind = ''): string =>
    count(some.length, `${kind}property`, `${kind}properties`);
  const { parts } = result;
  const subject = parts ? `the ${parts.length} results` : subjectOf(result);
  const breakers = (some: string[]): string => {
    const breaking = parts?.filter(({ verdicts }) =>
      verdicts.some((verdict) => isOpenViolation(verdict) && some.includes(verdict.property)),
    );
    if (!breaking) return `${subject} violates`;
    return `${breaking.length} of ${subject} ${breaking.length === 1 ? 'violates' : 'violate'}`;
  };
  const breaks = (some: string[], kind: string): string =>
    `${breakers(some)} ${properties(some, kind)}: ${listed(some)}.`;
  const caveats = (withShoulds: boolean): string[] =>
    [
      !result.complete && 'This result is partial: what it did not reach may still fail.',
      withShoulds &&
        shoulds.length > 0 &&
        `${properties(shoulds, '"should" ')} violated: ${listed(shoulds)}.`,
      accepted.length > 0 && `Violated, and accepted by the cluster file: ${listed(accepted)}.`,
      unexercised.length > 0 && `${properties(unexercised)} not exercised, so neither held nor violated.`,
    ].filter((caveat) => caveat !== false);

  if (musts.length > 0) {
    return { tone: 'bad', label: 'Violated', sentence: breaks(musts, '"must" '), caveats: caveats(true) };
  }
  const failed = failures(result, result.demands ?? {});
  if (shoulds.length > 0 && (held.length === 0 || failed.some(isOpenViolation))) {
    const tone = failed.some(isOpenViolation) ? 'bad' : 'warning';
    return { tone, label: 'Violated', sentence: breaks(shoulds, '"should" '), caveats: caveats(false) };
  }
  if (failed.length > 0) {
    const sentence = `No run of ${subject} exercised ${listed(failed.map(({ property }) => property))}.`;
    return { tone: 'bad', label: 'Not shown', sentence, caveats: caveats(true) };
  }
  if (held.length === 0) {
    const sentence = `No property was shown to hold for ${subject}.`;
    return {
      tone: 'warning',
      label: result.complete ? 'Not shown' : 'Partial',
      sentence,
      caveats: caveats(true),
    };
  }
  const verb = accepted.length > 0 ? 'fails' : 'violates';
  const opening = parts ? `None of ${subject} ${verb} a` : `${subject} ${verb} no`;
  const { command, stats } = result;
  const runs = count(stats.runs, command === 'test-controller' ? 'tried fault' : 'run');
  const where = { drill: 'the drill', audit: 'the log' }[command as string] ?? runs;
  return {
    tone: result.complete ? 'good' : 'warning',
    label: result.complete ? 'Holds' : 'Partial',
    sentence: `${opening} "must" property in ${where}: ${properties(held)} held.`,
    caveats: caveats(true),
  };
}

const EVIDENCE: Record<Result['evidence'], string> = {
  recorded: 'A model whose rules for this release were checked against recordings of real servers.',
  source:
    'A model whose rules for this release come from upstream source, not from recordings of real servers.',
  live: 'Traffic of real programs, not a model.',
};

function effortOf({ command, stats, seed, shard, evidence }: Result): string {
  if (command === 'test-controller')
    return `${count(stats.runs, 'fault')} tried in ${duration(stats.wallSeconds)}`;
  const sizes =
    stats.fullSizeRuns === undefined || stats.runs < 2 ? '' : ` (${figure(stats.fullSizeRuns)} at full size)`;
  return [
    `${count(stats.runs, 'run')}${sizes}`,
    stats.unfinishedRuns ? `${figure(stats.unfinishedRuns)} more unfinished` : '',
    shard ? `shard ${shard.index} of ${shard.count}` : '',
    command === 'audit' ? '' : `seed ${seed}`,
    count(stats.events, 'event'),
    `${duration(stats.simulatedSeconds)} ${evidence === 'live' ? 'judged' : 'simulated'} in ${duration(stats.wallSeconds)}`,
  ]
    .filter((part) => part !== '')
    .join(', ');
}

export const NEVER_REACHED = 'Never reached';

/** What the verdicts rest on, topic by topic. */
export function basisOf(result: Result): { topic: string; items: string[] }[] {
  const estimates = result.evidence === 'live' ? [] : ['Latencies are estimates from the stated capacities.'];
  const { verdicts } = result;
  return [
    { topic: 'Evidence', items: [EVIDENCE[result.evidence]] },
    { topic: 'Figures', items: estimates },
    { topic: 'Effort', items: [effortOf(result)] },
    { topic: 'Assumed', items: result.assumed },
    {
      topic: 'Not exercised',
      items: verdicts.filter(({ status }) => status === 'not-exercised').map(({ property }) => property),
    },
    {
      topic: NEVER_REACHED,
      items: verdicts.flatMap(({ property, status, unreached }) =>
        status !== 'not-exercised' && unreached?.length ? [`${property} (${unreached.join('; ')})`] : [],
      ),
    },
  ].filter(({ items }) => items.length > 0);
}

export function budgetUsedOf({ budgetUsed }: Verdict): string {
  if (budgetUsed === undefined) return '';
  if (budgetUsed >= 2) return `${figure(budgetUsed)}×`;
  // Rounds away from 100%, so that neither side of the budget reads as the other.
  return `${(budgetUsed > 1 ? Math.ceil : Math.floor)(Number((budgetUsed * 100).toFixed(6)))}%`;
}

/** What a report says of a violation besides its reason and its story. */
export function factsOf({ offenders, worst, reason, accepted, details }: Verdict): [string, string][] {
  const facts: [string, string | undefined][] = [
    ['At fault', listed(offenders, 8)],
    ['Worst run', worst?.reason === reason ? undefined : worst?.reason],
    ['Accepted', accepted],
    ['Usual mend', details?.mend],
  ];
  return facts.filter((fact): fact is [string, string] => Boolean(fact[1]));
}

/** The command that shows a violation again. */
export function commandFor({ counterexample, details }: Verdict): string | undefined {
  const file = counterexample?.file;
  if (file === undefined) return details?.retry;
  return `npx stampede replay ${quoteShell(file.startsWith('-') ? `./${file}` : file)}`;
}

export function castOf({ commands, story }: Counterexample): string {
  return `${count(commands, 'command')} on ${story.cast}`;
}

/** The remedies that worked, and a line for each of the others. */
export function adviceOf({ advice = [] }: Verdict): { worked: Remedy[]; others: string[] } {
  return {
    worked: advice.filter(({ outcome }) => outcome === 'worked'),
    others: advice
      .filter(({ outcome }) => outcome !== 'worked')
      .map(({ title, outcome, before, after, broke = [] }) =>
        outcome === 'broke-another'
          ? `${title}: mended this, but broke ${listed(broke) || 'another property'}`
          : `${title}: did not work (${before} → ${after})`,
      ),
  };
}

export function effectOf({ before, after, runs, broke }: Remedy): string {
  const price = broke === undefined ? '' : ` With it, these "should" properties break: ${listed(broke)}.`;
  return `${before} → ${after}, and a search of ${count(runs, 'run')} found no violation.${price}`;
}

/** `label` tells which of several results the verdict belongs to. */
export function violationTitle(verdict: Verdict, label?: string): string {
  return `${verdict.property} (${verdict.severity}): ${standingOf(verdict).word}${label ? ` on ${label}` : ''}`;
}
