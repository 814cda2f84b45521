/** One run, such as a drill, with its four kinds of evidence and whatever it is compared with. */
import {
  except,
  folded,
  group,
  numeric,
  only,
  paragraph,
  section,
  table,
  type Block,
  type Cell,
  type Content,
} from '../../text/document.ts';
import { count, duration, figure } from '../../text/words.ts';
import type { Result } from '../result/result.ts';
import type { Chart, ClientOutcome } from '../result/story/types.ts';
import { ChartSet, type Run } from './charts.ts';
import { convergenceOf, keyFigures } from './key-figures.ts';
import { labelsOf, sidesOf } from './wording.ts';

const MOST_SIDE_BY_SIDE = 3;

/** A few drills share their scales. Other merged runs get a section each. */
export function singleRuns(result: Result): Content {
  const { parts } = result;
  const areComparable =
    parts?.every(({ command }) => command === 'drill') && sidesOf(result).length <= MOST_SIDE_BY_SIDE;
  return parts && !areComparable
    ? labelsOf(parts).map((label, index) => singleRun(`What happened: ${label}`, index, parts[index]))
    : singleRun('What happened', 0, result);
}

function singleRun(title: string, index: number, result: Result): Content {
  const sides = sidesOf(result);
  const runs = sides.flatMap(({ label, result: { timeline, prediction, story } }): Run[] => [
    ...(timeline ? [{ label: prediction ? `${label} measured` : label, timeline, story }] : []),
    ...(prediction ? [{ label: `${label} predicted`, timeline: prediction }] : []),
  ]);
  const stories = sides.flatMap(({ label, isBaseline, result: { story, name } }) => {
    if (!story) return [];
    const caption =
      isBaseline || (sides.length > 1 && label === name) ? `${label}: ${story.cast}` : story.cast;
    const block: Block = { kind: 'story', caption, steps: story.steps };
    const matters = !isBaseline || story.steps.some(({ role }) => role === 'violation');
    return [{ block, inText: matters ? block : folded(label, block) }];
  });
  if (runs.length + stories.length === 0) return undefined;
  const clients = runs
    .filter(({ timeline }) => timeline.clients.length > 0)
    .map((run) =>
      run.timeline === result.timeline && result.command !== 'replay'
        ? clientTable(run)
        : folded(`Clients: ${run.label}`, clientTable(run)),
    );
  return section(
    { title, id: `run-${index + 1}` },
    except(
      'html',
      stories.map(({ inText }) => inText),
    ),
    runs.length > 0 && keyFigures(runs),
    except('html', clients),
    only(
      'html',
      charted(
        runs,
        stories.map(({ block }) => block),
      ),
    ),
  );
}

function charted(runs: readonly Run[], stories: readonly Block[]): Content {
  if (runs.length === 0) return group('sides', stories);
  const set = new ChartSet(runs);
  const isBeside = runs.length === 1 && stories.length === 1;
  const grid = (charts: Chart[]): Content =>
    charts.length > 0 && group(runs.length === 1 && !isBeside ? 'paired' : 'column', set.rows(charts));
  const charts = (...sections: Chart['section'][]): Content =>
    grid(set.charts.filter((chart) => sections.includes(chart.section) && set.queueOf(chart) !== 'idle'));
  const each = (show: (run: Run) => Content): Content =>
    group(
      'sides',
      runs.map((run) => group('column', show(run))),
    );
  const evidence = (title: string, content: Content): Content =>
    section({ title, look: 'evidence' }, content || paragraph('Not observed.', 'quiet'));
  const lanes = charts('recovery');
  const idle = set.charts.filter((chart) => set.queueOf(chart) === 'idle');
  const capacity = [
    charts('seats', 'memory'),
    idle.length > 0 && folded(`${count(idle.length, 'level')} where no request waited`, grid(idle), true),
  ];
  const timelines: Content = [
    { kind: 'chart-controls' },
    evidence("1. The apiservers' recovery", lanes && [lanes, each(recoveryLog)]),
    evidence('2. Load on etcd, beside lists and watches', charts('etcd', 'requests')),
    evidence('3. 429s and retries', charts('retries')),
    evidence(
      '4. The final state of each client',
      each((run) => [runs.length > 1 && paragraph(run.label, 'tag'), finalState(run)]),
    ),
    capacity.some(Boolean) && evidence('Seats, queues and memory', capacity),
  ];
  return isBeside
    ? set.onOneAxis('beside', stories, group('column', timelines))
    : set.onOneAxis(
        'column',
        timelines,
        stories.length > 0 && evidence('Step by step', group('sides', stories)),
      );
}

export function recoveryLog({ timeline: { recovery } }: Run): Content {
  const steps = recovery.map(({ at, server, text }) => ({
    at,
    role: 'consequence' as const,
    text: `apiserver ${server}: ${text}`,
  }));
  const title = `Recovery log, ${count(steps.length, 'entry', 'entries')}`;
  return steps.length > 0 && folded(title, { kind: 'story', caption: '', steps });
}

export function finalState(run: Run): Content {
  const { convergeWithin } = run.timeline;
  const time = convergenceOf(run.timeline);
  const outcome =
    time === 'never'
      ? 'Some clients never caught up.'
      : `Every client had caught up ${time} after the last fault.`;
  const budget = convergeWithin === undefined ? '' : ` The budget is ${duration(convergeWithin)}.`;
  return [time !== undefined && paragraph(outcome + budget), clientTable(run)];
}

function clientTable({ label, timeline }: Run): Content {
  return table(
    ['Client', ...numeric('Requests', '429s', 'Retries', 'Relists', 'Exits', 'In sync')],
    timeline.clients.map((outcome) => [
      outcome.client,
      ...[outcome.requests, outcome.throttled, outcome.retries, outcome.relists, outcome.exits].map(figure),
      inSync(outcome),
    ]),
    {
      name: `Clients, ${label}`,
      legend: 'In sync: informers that ended up running, watching and holding what etcd holds.',
    },
  );
}

function inSync({ informers, converged }: ClientOutcome): Cell {
  if (informers === 0) return { text: '–', tone: 'neutral' };
  if (converged === null) return { text: 'unknown', tone: 'neutral' };
  return {
    text: `${figure(converged)} of ${figure(informers)}`,
    tone: converged === informers ? 'good' : 'bad',
  };
}
