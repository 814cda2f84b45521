/** Where heartbeats and leases end up, found by classifying them as the server would. */
import { flowOf } from '../../../model/apf/classify.ts';
import { flowControlConfig, type FlowControlConfig, type LevelConfig } from '../../../model/apf/config.ts';
import { groupsOf } from '../../../model/apf/identity.ts';
import { parseRequest } from '../../../model/apf/request-url.ts';
import { quote } from '../../io/suggest.ts';
import { count, listed } from '../../../text/words.ts';
import type { FlowControlInput, FlowControlWarning } from './flow-control.ts';

export interface LeaseHolder {
  readonly client: string;
  readonly user: string;
  readonly groups: readonly string[];
  /** Of its lease. */
  readonly namespace: string;
}

interface Probe {
  readonly user: string;
  readonly groups?: readonly string[];
  readonly method: string;
  readonly url: string;
}

const LEVEL_FIELD = 'spec.priorityLevelConfiguration.name';
/** The default levels that carry lists and other bulk traffic. */
const BUSY_LEVELS = ['system', 'workload-high', 'workload-low', 'global-default', 'catch-all'];
const NODE = 'system:node:node-0';

const renewal = (user: string, namespace: string, groups?: readonly string[]): Probe => ({
  user,
  groups,
  method: 'PUT',
  url: `/apis/coordination.k8s.io/v1/namespaces/${encodeURIComponent(namespace)}/leases/lease`,
});
const podList = ({ user, groups }: Pick<Probe, 'user' | 'groups'>): Probe => ({
  user,
  groups,
  method: 'GET',
  url: '/api/v1/pods',
});

const VITAL_TRAFFIC: readonly (Probe & { what: string })[] = [
  { what: 'node heartbeats (leases)', ...renewal(NODE, 'kube-node-lease') },
  { what: 'node heartbeats (status)', user: NODE, method: 'PATCH', url: '/api/v1/nodes/node-0/status' },
  { what: "kube-controller-manager's lease", ...renewal('system:kube-controller-manager', 'kube-system') },
  { what: "kube-scheduler's lease", ...renewal('system:kube-scheduler', 'kube-system') },
];

export function trafficWarnings(input: FlowControlInput): FlowControlWarning[] {
  return [
    ...movedTraffic(input),
    ...shrunkLevels(input),
    ...exemptCrowds(input),
    ...leasesInBusyLevels(input),
  ];
}

function route(
  config: FlowControlConfig,
  { user, groups, method, url }: Probe,
): { schema: string; level: LevelConfig } {
  const flow = flowOf(config, parseRequest(method, url).attributes, {
    name: user,
    groups: groupsOf(user, groups),
  });
  if (!flow) throw new Error(`${method} ${url} should not bypass flow control`);
  return { schema: flow.schema, level: config.levels[flow.level] };
}

function movedTraffic({ release, config, schemas }: FlowControlInput): FlowControlWarning[] {
  const defaults = flowControlConfig({ release });
  const moves = new Map<string, { name: string; whats: string[]; rest: string }>();
  for (const probe of VITAL_TRAFFIC) {
    const before = route(defaults, probe);
    const { schema, level } = route(config, probe);
    const home = config.levels.find(({ name }) => name === before.level.name) ?? before.level;
    const harm = level !== home && harmOf(level, home, route(config, podList(probe)).level);
    if (!harm) continue;
    // Either the user's schema takes the traffic, or their copy of the default one lets it fall through.
    const takes = schemas.some(({ metadata }) => metadata.name === schema);
    const name = takes ? schema : before.schema;
    const mend = takes
      ? `name the level ${home.name}, or leave these requests to the default schema ${before.schema}`
      : 'restore its default rules';
    const rest = `out of ${home.name} into ${quote(level.name)}, ${harm}; ${mend}`;
    moves.set(name + rest, { name, whats: [...(moves.get(name + rest)?.whats ?? []), probe.what], rest });
  }
  return [...moves.values()].map(({ name, whats, rest }) => ({
    kind: 'FlowSchema',
    name,
    field: LEVEL_FIELD,
    message: `moves ${listed(whats)} ${rest}`,
  }));
}

function harmOf(level: LevelConfig, home: LevelConfig, levelOfLists: LevelConfig): string | undefined {
  if (level.type === 'exempt') return undefined;
  if (level === levelOfLists || BUSY_LEVELS.includes(level.name))
    return 'where they wait among lists and other traffic';
  if (level.type === 'reject') return 'which refuses what does not fit at once';
  return level.lower < home.lower
    ? `which is sure of ${count(level.lower, 'seat')} instead of ${home.lower}`
    : undefined;
}

function shrunkLevels({ release, config, levels }: FlowControlInput): FlowControlWarning[] {
  const vital = levels.filter(({ metadata }) => ['node-high', 'leader-election'].includes(metadata.name));
  const restored = flowControlConfig({
    release,
    levels: levels.filter((level) => !vital.includes(level)),
    maxRequestsInflight: config.totalSeats,
    maxMutatingRequestsInflight: 0,
  });
  return vital.flatMap(({ kind, metadata: { name } }) => {
    const [level, usual] = [config, restored].flatMap((each) =>
      each.levels.filter((one) => one.name === name),
    );
    const harm = harmOf(level, usual, usual);
    if (!harm) return [];
    const what = name === 'node-high' ? 'node heartbeats' : "the control plane's leases";
    return [
      {
        kind,
        name,
        field: 'spec.limited',
        message: `${what} depend on this level, ${harm}; restore its default spec`,
      },
    ];
  });
}

function exemptCrowds({ config }: FlowControlInput): FlowControlWarning[] {
  const crowds = {
    'every user': 'someone',
    'every service account': 'system:serviceaccount:any:any',
    'every node': NODE,
  };
  const warnings = new Map<string, FlowControlWarning>();
  for (const [crowd, user] of Object.entries(crowds)) {
    const { schema: name, level } = route(config, podList({ user }));
    if (level.type !== 'exempt' || warnings.has(name)) continue;
    const message = `exempts the lists of ${crowd} from all limits, so nothing holds back a stampede; name a limited level, or narrow the rules`;
    warnings.set(name, { kind: 'FlowSchema', name, field: LEVEL_FIELD, message });
  }
  return [...warnings.values()];
}

function leasesInBusyLevels({
  config,
  schemas,
  leaseHolders,
  unread,
}: FlowControlInput): FlowControlWarning[] {
  const risk = (level: string): string =>
    `${level}, where other clients' lists can delay a renewal until leadership is lost`;
  // A schema that has an error, or whose level has one, may be the very mend that the warning asks for.
  const mayBeMended =
    unread !== undefined &&
    (unread.levelsOfSchemas.length > 0 ||
      schemas.some(({ spec }) => unread.levels.includes(spec.priorityLevelConfiguration.name)));
  const ofClients = leaseHolders.flatMap(({ client, user, groups, namespace }): FlowControlWarning[] => {
    const { schema, level } = route(config, renewal(user, namespace, groups));
    if (mayBeMended || !BUSY_LEVELS.includes(level.name)) return [];
    const precedence = config.schemas.find(({ object }) => object.metadata.name === schema)?.object.spec
      .matchingPrecedence;
    const mend = `add a FlowSchema with a matchingPrecedence below ${precedence} that sends get, create and update of leases by ${quote(user)} to leader-election`;
    return [
      {
        kind: 'client',
        name: client,
        field: 'leaderElection',
        message: `its lease is renewed in ${risk(level.name)}; ${mend}`,
      },
    ];
  });
  const ofSchemas = schemas.flatMap(({ kind, metadata: { name }, spec }): FlowControlWarning[] => {
    const level = spec.priorityLevelConfiguration.name;
    const namesLeases = spec.rules?.some(
      ({ subjects, resourceRules = [] }) =>
        subjects.some((subject) => subject.kind === 'ServiceAccount') &&
        resourceRules.some(
          ({ resources, verbs }) =>
            resources.includes('leases') && (verbs[0] === '*' || verbs.includes('update')),
        ),
    );
    if (!namesLeases || !BUSY_LEVELS.includes(level)) return [];
    const message = `sends a service account's leases to ${risk(level)}; give them a schema of their own that names leader-election`;
    return [{ kind, name, field: LEVEL_FIELD, message }];
  });
  return [...ofClients, ...ofSchemas];
}
