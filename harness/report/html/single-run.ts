/** One run, such as a drill, with its four kinds of evidence and whatever it is compared with. */
import type { Result } from '../../result.ts';
import type { Chart, Timeline } from '../../story/types.ts';
import { count, duration } from '../../story/words.ts';
import {
  CLIENT_LEGEND,
  clientTable,
  keyFigureTable,
  type LabeledTimeline,
  storiesOf,
  timelinesOf,
} from '../tables.ts';
import { ChartSet } from './charts.ts';
import { type Content, folded, htmlTable, type Markup, markup } from './markup.ts';
import { storyList, timeButton } from './story.ts';

export function singleRun(id: string, title: string, result: Result): Markup {
  const runs = timelinesOf(result);
  const stories = storiesOf(result).map(({ caption, story }) => storyList(caption, story));
  const set = new ChartSet(runs);
  const charts = (...sections: Chart['section'][]): Content => {
    const rows = set.charts
      .filter(({ section }) => sections.includes(section))
      .map((chart) => set.row(chart));
    return rows.length > 0 && markup`<div class="charts ${runs.length > 1 ? '' : 'paired'}">${rows}</div>`;
  };
  const each = (render: (run: LabeledTimeline) => Content): Markup =>
    markup`<div class="sides">${runs.map(
      (run) => markup`<div>${runs.length > 1 && markup`<p class="tag">${run.label}</p>`}${render(run)}</div>`,
    )}</div>`;
  const evidence = (heading: string, content: Content): Markup =>
    markup`<section class="evidence"><h3>${heading}</h3>${content || markup`<p class="quiet">Not observed.</p>`}</section>`;
  const lanes = charts('recovery');
  const capacity = charts('seats', 'memory');
  return markup`<section id="${id}" class="runs">
    <h2>${title}</h2>
    ${runs.length > 0 && htmlTable('Key figures', keyFigureTable(runs))}
    <div class="sides">${stories}</div>
    ${
      runs.length > 0 && [
        set.controls(),
        evidence(
          "1. The apiservers' recovery",
          lanes && [lanes, each(({ timeline }) => recoveryLog(timeline))],
        ),
        evidence('2. Load on etcd, beside lists and watches', charts('etcd', 'requests')),
        evidence('3. 429s and retries', charts('retries')),
        evidence('4. The final state of each client', each(finalState)),
        capacity && evidence('Seats, queues and memory', capacity),
        set.data(),
      ]
    }
  </section>`;
}

export function recoveryLog({ recovery }: Timeline): Content {
  const entries = recovery.map(
    ({ at, server, text }) => markup`<li>${timeButton(at)}<span>apiserver ${server}: ${text}</span></li>`,
  );
  return (
    entries.length > 0 &&
    folded(
      `Recovery log, ${count(entries.length, 'entry', 'entries')}`,
      markup`<ol class="log">${entries}</ol>`,
    )
  );
}

export function finalState({ label, timeline }: LabeledTimeline): Content {
  const { clients, healedAt, convergedAfter, convergeWithin } = timeline;
  const budget = convergeWithin === undefined ? '' : ` The budget is ${duration(convergeWithin)}.`;
  const isKnown = healedAt !== undefined && clients.some(({ converged }) => converged !== null);
  let outcome = isKnown ? `Some clients never caught up.${budget}` : '';
  if (convergedAfter !== undefined)
    outcome = `Every client had caught up ${duration(convergedAfter)} after the last fault.${budget}`;
  return markup`<p>${outcome}</p>${htmlTable(`Clients, ${label}`, clientTable(timeline))}<p class="quiet">${CLIENT_LEGEND}</p>`;
}
