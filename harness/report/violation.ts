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
import type { Counterexample, Remedy, Verdict } from '../result/result.ts';
import type { Chart } from '../result/story/types.ts';
import { ChartSet } from './charts.ts';
import { finalState, recoveryLog } from './single-run.ts';
import { commandFor, isOpenViolation, standingOf, subjectOf, violationsOf, type Side } from './wording.ts';

const MOST_DETAIL_LINES = 20;
const CLIENT_CHARTS = ['throttled', 'retries', 'failures'];
/** The charts that show each property's trouble. `queues` stands for every level where requests waited. */
const TELLING_CHARTS = new Map([
  ['bounded-etcd-load', ['etcd-copies', 'etcd-scanned', 'etcd-latency']],
  ['no-seat-starvation', ['queues', 'seat-wait', 'throttled']],
  ['servers-stay-up', ['memory', 'read-rate', 'etcd-latency']],
  ['reads-hit-the-cache', ['etcd-scanned', 'read-rate']],
  ['no-retry-storm', ['request-rate', ...CLIENT_CHARTS]],
  ['fair-queue-isolation', ['queues', 'seat-wait', 'throttled']],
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

export function violationIds(sides: readonly Side[]): Map<Verdict, string> {
  const all = sides.flatMap(({ result }) => violationsOf(result));
  return new Map(all.map((verdict, index) => [verdict, `violation-${index + 1}`]));
}

export function violations(sides: readonly Side[], ids: ReadonlyMap<Verdict, string>): Content {
  return sides.map((side) => {
    const { label, result, isBaseline } = side;
    const all = violationsOf(result);
    const told = toldInTerminal(side);
    const cards = all.map((verdict) => {
      const { tone, word } = standingOf(verdict);
      const title = `${verdict.property} (${verdict.severity}): ${word}${sides.length > 1 ? ` on ${label}` : ''}`;
      // A single run has been told already.
      const story = !result.story && storyOf(verdict);
      return section(
        { title, tone, id: ids.get(verdict), look: 'card', foldedInMarkdown: isBaseline || tone !== 'bad' },
        paragraph(verdict.reason, 'reason'),
        evidenceOf(verdict, told.includes(verdict) ? story : except('terminal', story)),
      );
    });
    if (!isBaseline || all.length < 2) return cards;
    const rest = all.slice(1).map(({ property, severity, reason }) => `${property} (${severity}): ${reason}`);
    return [
      cards[0],
      except('terminal', cards.slice(1)),
      only('terminal', section(`${subjectOf(result)}, the baseline, also violates:`, list(rest))),
    ];
  });
}

/** Stories are long, so a terminal tells those of failing `must`s if there are any, and of a baseline just one. */
function toldInTerminal({ result, isBaseline }: Side): Verdict[] {
  const all = violationsOf(result);
  if (isBaseline) return all.slice(0, 1);
  const musts = all.filter((verdict) => isOpenViolation(verdict) && verdict.severity === 'must');
  const baselineHasStory = result.baseline !== undefined && violationsOf(result.baseline).length > 0;
  return musts.length > 0 || baselineHasStory ? musts : all;
}

/** All that a report says of a verdict besides its reason. */
export function evidenceOf(verdict: Verdict, story = storyOf(verdict)): Content {
  const { offenders, worst, reason, accepted, counterexample, details, advice = [] } = verdict;
  const known = facts([
    ['At fault', listed(offenders, 8)],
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
    advice.filter(({ outcome }) => outcome === 'worked').map(remedy),
    failed.length > 0 && section('Also tried:', list(failed.map(failureOf))),
  ];
}

function storyOf({ property, counterexample }: Verdict): Content {
  if (!counterexample) return undefined;
  const { commands, story } = counterexample;
  const caption = `${count(commands, 'command')} on ${story.cast}`;
  return withCharts({ kind: 'story', caption, steps: story.steps }, property, counterexample);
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

function remedy({ title, change, before, after, runs, broke }: Remedy): Content {
  const price = broke === undefined ? '' : ` With it, these "should" properties break: ${listed(broke)}.`;
  return section(
    { title: `What worked: ${title}`, tone: 'good' },
    paragraph(`${before} → ${after}, and a search of ${count(runs, 'run')} found no violation.${price}`),
    code('diff', printableLines(change)),
  );
}

function failureOf({ title, outcome, before, after, broke = [] }: Remedy): string {
  return outcome === 'broke-another'
    ? `${title}: mended this, but broke ${listed(broke) || 'another property'}`
    : `${title}: did not work (${before} → ${after})`;
}
