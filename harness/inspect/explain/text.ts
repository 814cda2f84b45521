/** An explanation for a terminal. */
import { resourcePath, type RequestAttributes } from '../../../model/apf/matching.ts';
import { quote } from '../../io/suggest.ts';
import {
  facts,
  numeric,
  paragraph,
  section,
  table,
  type Content,
  type Fact,
} from '../../../text/document.ts';
import { toTerminal } from '../../../text/terminal.ts';
import { count, figure, listed } from '../../../text/words.ts';
import type { Move } from './client-requests.ts';
import {
  HEAVY_FLOWS,
  type ClusterExplanation,
  type Explanation,
  type LevelExplanation,
} from './explanation.ts';
import type { Admission, RequestExplanation, ServedBy } from './request.ts';

const LABEL_WIDTH = 16;
const SERVED_BY: Record<ServedBy, string> = {
  cache: 'the watch cache',
  etcd: 'etcd',
  backend: 'the aggregated API server',
  throttled: 'nobody: 429 with Retry-After',
  blocked: 'the watch cache, once it is ready; the request holds its seats meanwhile',
  invalid: 'nobody: 422, since these options do not go together',
  'bad-request': 'nobody: 400, since the options are malformed',
};

export function renderExplanation(explanation: Explanation): string {
  const { baseline, moves = [], request } = explanation;
  return toTerminal([
    paragraph(headline(explanation)),
    levelTable(explanation),
    explanation.priorityAndFairness && oddsTable(explanation),
    baseline && [
      paragraph(`Baseline: ${headline(baseline)}`),
      seatChanges(baseline, explanation),
      moveTable(moves),
    ],
    request && requestSections(request),
    baseline?.request && section('In the baseline:', facts(outcomeOf(baseline.request), LABEL_WIDTH)),
  ]);
}

const EVIDENCE: Record<ClusterExplanation['evidence'], string> = {
  recorded: '',
  reference: ' (checked against a reference server)',
  source: ' (known from upstream source only)',
};

function headline(cluster: ClusterExplanation): string {
  const { name, kubernetesVersion, evidence, priorityAndFairness, totalSeats } = cluster;
  const release = `Kubernetes ${kubernetesVersion}${EVIDENCE[evidence]}`;
  const seats = priorityAndFairness
    ? `${count(totalSeats, 'seat')} on each apiserver`
    : 'API Priority and Fairness is off';
  return `${name ? `${name}, ` : ''}${release}: ${seats}`;
}

function levelTable({ levels, priorityAndFairness }: ClusterExplanation): Content {
  if (!priorityAndFairness) {
    return table(
      ['Counter', ...numeric('Requests in flight')],
      levels.map(({ name, nominal }) => [name, nominal === 0 ? 'no limit' : figure(nominal)]),
    );
  }
  return table(
    ['Level', ...numeric('Shares', 'Nominal', 'Lower', 'Upper', 'Idle', 'Widest list'), 'When full'],
    levels.map((level) => [
      level.name,
      ...[level.shares, level.nominal, level.lower, level.upper, level.idle, level.widestList].map(figure),
      whenFull(level),
    ]),
  );
}

function whenFull({ type, queues, handSize, queueLengthLimit }: LevelExplanation): string {
  if (type === 'queue') return `${count(queues, 'queue')} of ${figure(queueLengthLimit)}, hand ${handSize}`;
  return type === 'exempt' ? 'never limited' : 'rejects';
}

function oddsTable({ levels }: ClusterExplanation): Content {
  const odds = (chance: number): string =>
    chance >= 0.01 ? `${(100 * chance).toFixed(1)}%` : `1 in ${figure(1 / chance)}`;
  const rows = levels
    .filter(({ type }) => type === 'queue')
    .map(({ name, coveredHand }) => [name, ...coveredHand.map(({ chance }) => odds(chance))]);
  return section(
    "Odds that heavy flows cover every queue of a light flow's hand:",
    table(['Level', ...numeric(...HEAVY_FLOWS.map((flows) => count(flows, 'heavy flow')))], rows),
  );
}

function seatChanges(before: ClusterExplanation, after: ClusterExplanation): Content {
  const names = new Set([...after.levels, ...before.levels].map(({ name }) => name));
  const rows = [...names].flatMap((name) => {
    const [was, is] = [before, after].map(({ levels }) => {
      const level = levels.find((known) => known.name === name);
      return level
        ? [...[level.nominal, level.lower, level.upper].map(figure), whenFull(level)]
        : ['none', 'none', 'none', 'none'];
    });
    return String(was) === String(is)
      ? []
      : [[name, ...is.map((cell, at) => (cell === was[at] ? cell : `${was[at]} → ${cell}`))]];
  });
  if (rows.length === 0) return paragraph('No level changes.');
  return section(
    'Seats, before → after:',
    table(['Level', ...numeric('Nominal', 'Lower', 'Upper'), 'When full'], rows),
  );
}

function moveTable(moves: readonly Move[]): Content {
  if (moves.length === 0) return paragraph('No client changes level.');
  const rows = moves.map(({ client, replicas, before, after, requests }) => [
    client,
    figure(replicas),
    `${before ?? 'not limited'} → ${after ?? 'not limited'}`,
    listed(requests),
  ]);
  return section(
    'Clients that change level:',
    table(['Client', ...numeric('Replicas'), 'Level', 'Requests'], rows),
  );
}

function requestSections(request: RequestExplanation): Content {
  const { method, url, user, groups, attributes } = request;
  const asked: Fact[] = [
    ['User', user],
    ['Groups', groups.join(', ')],
    ['Request', describeRequest(attributes)],
  ];
  const rows = (request.bypass ? [] : request.passedOver).map(
    ({ flowSchema, matchingPrecedence, reason }) => [String(matchingPrecedence), flowSchema, reason],
  );
  return [
    section(`${method} ${url}`, facts([...asked, ...outcomeOf(request)], LABEL_WIDTH)),
    rows.length > 0 &&
      section(
        'Schemas that come earlier:',
        table([...numeric('Precedence'), 'Schema', 'Why it does not match'], rows),
      ),
  ];
}

function describeRequest(attributes: RequestAttributes): string {
  if ('path' in attributes) return `${attributes.verb} ${attributes.path}, a non-resource URL`;
  const { verb, apiGroup, name, namespace } = attributes;
  const subject = [verb, resourcePath(attributes), name && quote(name), apiGroup && `of ${apiGroup}`]
    .filter(Boolean)
    .join(' ');
  return `${subject}, ${namespace === '' ? 'at cluster scope' : `in namespace ${namespace}`}`;
}

function outcomeOf(request: RequestExplanation): Fact[] {
  const { servedBy } = request;
  const rows: Fact[] = request.bypass
    ? [['Flow control', 'bypassed: no schema, level or seats']]
    : admissionOf(request);
  if (!servedBy) return rows;
  return [
    ...rows,
    ['Cache warm', `served by ${SERVED_BY[servedBy.warm]}`],
    ['Cache warming', `served by ${SERVED_BY[servedBy.warming]}`],
  ];
}

function admissionOf(request: RequestExplanation & Admission): Fact[] {
  const { flowSchema, priorityLevel, distinguisher, hand } = request;
  if (flowSchema === null) return [['Counter', priorityLevel]];
  const flow =
    distinguisher === '' ? `${flowSchema}, with no distinguisher` : `${flowSchema}, ${distinguisher}`;
  const queuing: Fact[] = [
    ['Flow', flow],
    ['Hand', `${hand.length > 1 ? 'queues' : 'queue'} ${hand.join(', ')}`],
  ];
  return [
    ['Schema', flowSchema],
    ['Level', priorityLevel],
    ...(hand.length > 0 ? queuing : []),
    ['Seats', seatsOf(request)],
  ];
}

function seatsOf(request: RequestExplanation & Admission): string {
  const { initialSeats, finalSeats, additionalLatencyMs, objects, objectBytes, watchers } = request;
  if (finalSeats > 0) {
    return `${initialSeats}, and ${finalSeats} for a further ${figure(additionalLatencyMs)} ms, for about ${count(watchers, 'watch', 'watches')} on each apiserver`;
  }
  if ((request.attributes.verb !== 'list' && initialSeats === 1) || request.servedBy?.warm === 'backend')
    return String(initialSeats);
  if (objects === null)
    return `${initialSeats}, with no objects counted: the cluster file does not declare this resource`;
  const size =
    objectBytes > 0 ? count(objectBytes, 'byte') : 'unknown size (taken as 1.5 MB, for want of a cache)';
  return `${initialSeats}, with ${count(objects, 'object')} of ${size} in all namespaces`;
}
