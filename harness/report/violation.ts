/** Each violated property: why, the story, how to see it again, and what mends it. */
import {
  code,
  except,
  facts,
  folded,
  group,
  list,
  only,
  paragraph,
  section,
  type Content,
} from '../../text/document.ts';
import { printableLines } from '../../text/escape.ts';
import { count, listed } from '../../text/words.ts';
import { findingsOf, type Group } from '../result/findings.ts';
import { isOpenViolation } from '../result/judgment.ts';
import type { Counterexample, Remedy, Verdict } from '../result/result.ts';
import type { Chart, StoryStep } from '../result/story/types.ts';
import { ChartSet } from './charts.ts';
import { finalState, recoveryLog } from './single-run.ts';
import { commandFor, OWNERS, standingOf, subjectOf, violationsOf, type Side } from './wording.ts';

const MOST_DETAIL_LINES = 20;
const LIKELIHOOD_MEANS = {
  routine: 'it takes one ordinary event',
  unlucky: 'it takes two ordinary events at once, or one that is uncommon',
  extreme: 'it takes several events at once, or a fault of unusual strength',
};
const CLIENT_CHARTS = ['throttled', 'retries', 'failures'];
/** The charts that show each property's trouble. `queues` stands for every level where requests waited. */
const TELLING_CHARTS = new Map([
  ['bounded-etcd-load', ['etcd-copies', 'etcd-scanned', 'etcd-latency']],
  ['no-seat-starvation', ['queues', 'seat-wait', 'throttled']],
  ['servers-stay-up', ['memory', 'read-rate', 'etcd-latency']],
  ['reads-hit-the-cache', ['etcd-scanned', 'read-rate']],
  ['webhooks-recover', ['failures', 'throttled']],
  ['no-retry-storm', ['request-rate', ...CLIENT_CHARTS]],
  ['fair-queue-isolation', ['queues', 'seat-wait', 'throttled']],
  ['clients-are-served', ['queues', 'throttled', 'failures']],
  ['heartbeats-survive', ['etcd-latency', 'etcd-scanned', 'queues', 'failures']],
  ['admin-gets-through', ['queues', 'throttled']],
  ['etcd-within-quota', ['etcd-size', 'failures']],
  ['etcd-leader-stable', ['etcd-latency', 'etcd-requests', 'etcd-scanned']],
  ['events-isolated', ['etcd-requests', 'etcd-latency', 'failures']],
  ['aggregated-isolated', ['queues', 'throttled', 'failures']],
]);

function isTelling({ id, series, states }: Chart, hasQueue: boolean, property: string): boolean {
  const wanted = TELLING_CHARTS.get(property) ?? ['read-rate', ...CLIENT_CHARTS];
  return states !== undefined || (series.length > 0 && wanted.includes(hasQueue ? 'queues' : id));
}

/** A consequence is told under its cause. */
export function violationIds(sides: readonly Side[]): Map<Verdict, string> {
  const all = sides.flatMap(({ result }) => findingsOf(result));
  return new Map(
    all.flatMap(({ lead, consequences }, index) =>
      [lead, ...consequences].map((verdict) => [verdict, `violation-${index + 1}`]),
    ),
  );
}

export function violations(sides: readonly Side[], ids: ReadonlyMap<Verdict, string>): Content {
  return sides.map((side) => {
    const { label, result, isBaseline } = side;
    const all = findingsOf(result);
    const told = toldInTerminal(side, all);
    const cards = all.map((finding) => {
      const { lead, consequences } = finding;
      const tone = failsMust(finding) ? 'bad' : standingOf(lead).tone;
      const title = `${lead.property} (${lead.severity}): ${standingOf(lead).word}${sides.length > 1 ? ` on ${label}` : ''}`;
      // A single run has been told already.
      const story = !result.story && storyOf(lead, consequences);
      return section(
        { title, tone, id: ids.get(lead), look: 'card', foldedInMarkdown: isBaseline || tone !== 'bad' },
        paragraph(lead.reason, 'reason'),
        diagnosisOf(lead),
        consequences.length > 0 && section('It brings about:', list(consequences.map(lineOf))),
        evidenceOf(lead, told.includes(finding) ? story : except('terminal', story)),
      );
    });
    if (!isBaseline || all.length < 2) return cards;
    const rest = all.slice(1).flatMap(({ lead, consequences }) => [lead, ...consequences]);
    return [
      cards[0],
      except('terminal', cards.slice(1)),
      only('terminal', section(`${subjectOf(result)}, the baseline, also violates:`, list(rest.map(lineOf)))),
    ];
  });
}

function lineOf({ property, severity, reason, accepted }: Verdict): string {
  return `${property} (${severity}${accepted === undefined ? '' : ', accepted'}): ${reason}`;
}

/** How likely a violation is, and whose. */
export function diagnosisOf({ likelihood, owner, upstream, fullSize }: Verdict): Content {
  const needsNoFault = fullSize?.scenario.commands.every(({ type }) => type === 'wait');
  const means =
    likelihood && (needsNoFault ? 'it happens with no fault at all' : LIKELIHOOD_MEANS[likelihood]);
  return facts([
    ['Likelihood', likelihood ? `${likelihood} (${means})` : ''],
    ['Whose', owner ? OWNERS[owner] + (upstream ? ` (the known fault "${upstream.name}")` : '') : ''],
    ['Way out', upstream?.wayOut ?? ''],
  ]);
}

function failsMust({ lead, consequences }: Group): boolean {
  return [lead, ...consequences].some((verdict) => isOpenViolation(verdict) && verdict.severity === 'must');
}

/** Stories are long, so a terminal tells those of failing `must`s if there are any, and of a baseline just one. */
function toldInTerminal({ result, isBaseline }: Side, all: Group[]): Group[] {
  if (isBaseline) return all.slice(0, 1);
  const musts = all.filter(failsMust);
  const baselineHasStory = result.baseline !== undefined && violationsOf(result.baseline).length > 0;
  return musts.length > 0 || baselineHasStory ? musts : all;
}

/** All that a report says of a verdict besides its reason and its diagnosis. */
export function evidenceOf(verdict: Verdict, story = storyOf(verdict)): Content {
  const { offenders, worst, reason, accepted, counterexample, fullSize, details, advice = [] } = verdict;
  const known = facts([
    ['At fault', listed(offenders, 8)],
    ['Smallest case', fullSize && counterexample ? smallestCase(counterexample) : ''],
    ['Worst run', worst && worst.reason !== reason ? worst.reason : ''],
    ['Accepted', accepted ?? ''],
    ['Usual mend', details?.mend ?? ''],
    [counterexample?.file ? 'Replay' : 'Try again', { command: commandFor(verdict) ?? '' }],
  ]);
  const lines = details?.lines ?? [];
  const cut = lines.length - MOST_DETAIL_LINES;
  const failed = advice.filter(({ outcome }) => outcome !== 'worked');
  return [
    only('html', known),
    story,
    except('terminal', code('text', lines)),
    only(
      'terminal',
      code('text', cut > 0 ? [...lines.slice(0, -cut), `… and ${cut} more in the report`] : lines),
    ),
    except('html', known),
    advice.filter(({ outcome }) => outcome === 'worked').map((worked) => remedy(worked, verdict)),
    failed.length > 0 && section('Also tried:', list(failed.map(failureOf))),
  ];
}

function storyOf(verdict: Verdict, consequences: readonly Verdict[] = []): Content {
  const { property, fullSize, counterexample } = verdict;
  if (!counterexample) return undefined;
  // These reasons stand just above the story.
  const briefly = (step: StoryStep): StoryStep => {
    const said = [verdict, ...consequences].find((each) => step.text === `${each.property}: ${each.reason}`);
    return said ? { ...step, text: `${said.property} is violated` } : step;
  };
  const storyBlock = ({ commands, story }: Counterexample): Content => ({
    kind: 'story',
    caption: `${commands === 0 ? 'No fault' : count(commands, 'command')} on ${story.cast}`,
    steps: story.steps.map(briefly),
  });
  const main = fullSize ?? counterexample;
  return [
    withCharts(storyBlock(main), property, main),
    fullSize && except('terminal', folded('The smallest case that shows it', storyBlock(counterexample))),
  ];
}

function smallestCase({ story }: Counterexample): string {
  return `${story.cast}: ${story.steps.flatMap(({ role, text }) => (role === 'command' ? text : [])).join('; ') || 'no fault'}`;
}

function withCharts(told: Content, property: string, { story, timeline }: Counterexample): Content {
  if (!timeline) return told;
  const run = { label: property, timeline, story };
  const set = new ChartSet([run]);
  const telling = set.charts.filter((chart) => isTelling(chart, set.queueOf(chart) === 'used', property));
  const others = set.charts.filter((chart) => !telling.includes(chart) && chart.series.length > 0);
  const charts = group(
    'column',
    { kind: 'chart-controls' },
    set.rows(telling),
    others.length > 0 && folded(count(others.length, 'more chart'), set.rows(others), true),
    recoveryLog(run),
    folded('The final state of each client', finalState(run)),
  );
  return set.onOneAxis('beside', told, only('html', charts));
}

function remedy({ title, change, before, after, runs, broke }: Remedy, { fullSize }: Verdict): Content {
  const searched = `${count(runs, 'run')}${fullSize ? ' of the fixed set' : ''}`;
  const price = broke === undefined ? '' : ` With it, these "should" properties break: ${listed(broke)}.`;
  return section(
    { title: `What worked: ${title}`, tone: 'good' },
    paragraph(`${before} → ${after}, and ${searched} found no violation.${price}`),
    code('diff', printableLines(change)),
  );
}

function failureOf({ title, outcome, before, after, broke = [] }: Remedy): string {
  return outcome === 'broke-another'
    ? `${title}: mended this, but broke ${listed(broke) || 'another property'}`
    : `${title}: did not work (${before} → ${after})`;
}
