import type { Counterexample, Remedy, Verdict } from '../../result/result.ts';
import type { Chart } from '../../result/story/types.ts';
import { count } from '../../../text/words.ts';
import { printableLines } from '../../../text/escape.ts';
import { adviceOf, castOf, commandFor, effectOf, factsOf, standingOf } from '../wording.ts';
import { ChartSet } from './charts.ts';
import { type Content, definitions, folded, list, type Markup, markup, preformatted } from './markup.ts';
import { finalState, recoveryLog } from './single-run.ts';
import { storyList } from './story.ts';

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

export interface Placement {
  id: string;
  /** Which of several results it belongs to. */
  label?: string;
  /** False when the page has told the run already. */
  withStory: boolean;
}

export function violation(verdict: Verdict, { id, label, withStory }: Placement): Markup {
  const { property, severity, reason, counterexample, details } = verdict;
  const { tone, word } = standingOf(verdict);
  const command = commandFor(verdict);
  const again: [string, Content][] = command
    ? [[counterexample?.file ? 'Replay' : 'Try again', markup`<code class="command">${command}</code>`]]
    : [];
  return markup`<article id="${id}" class="${tone}">
    <h3><code>${property}</code> <span class="standing ${tone}">${word}</span> <span class="tag">${severity}</span> ${label && markup`<span class="tag">${label}</span>`}</h3>
    <p class="reason">${reason}</p>
    ${definitions([...factsOf(verdict), ...again])}
    ${details && details.lines.length > 0 && preformatted(details.lines)}
    ${withStory && counterexample && storyAndTimeline(property, counterexample)}
    ${advice(verdict)}
  </article>`;
}

function storyAndTimeline(property: string, counterexample: Counterexample): Markup {
  const { story, timeline } = counterexample;
  const told = storyList(castOf(counterexample), story);
  if (!timeline) return told;
  const run = { label: property, timeline, story };
  const set = new ChartSet([run]);
  const telling = set.charts.filter((chart) => isTelling(chart, set.queueOf(chart) === 'used', property));
  const others = set.charts.filter((chart) => !telling.includes(chart) && chart.series.length > 0);
  return markup`<div class="runs beside">
    ${told}
    <div>
      ${set.controls()}
      ${telling.map((chart) => set.row(chart))}
      ${
        others.length > 0 &&
        folded(
          count(others.length, 'more chart'),
          others.map((chart) => set.row(chart)),
          'unprinted',
        )
      }
      ${recoveryLog(timeline)}
      ${folded('The final state of each client', finalState(run))}
    </div>
    ${set.data()}
  </div>`;
}

function advice(verdict: Verdict): Content {
  const { worked, others } = adviceOf(verdict);
  const diffLine = (line: string): Content => {
    if (!/^[-+]/.test(line)) return line;
    return markup`<span class="${line.startsWith('+') ? 'added' : 'removed'}">${line}</span>`;
  };
  const remedy = (tried: Remedy): Markup =>
    markup`<h4><span class="standing good">What worked</span> ${tried.title}</h4>
      <p>${effectOf(tried)}</p>
      ${preformatted(printableLines(tried.change).map(diffLine))}`;
  return [worked.map(remedy), others.length > 0 && markup`<h4>Also tried</h4>${list(others)}`];
}
