import type { Bug } from '../bug.ts';

const SLOW_STREAMING_LIST = {
  mechanism: 'streaming lists',
  property: 'eventual-convergence',
  cluster: { twinOf: 'slow-reader' },
  tryFirst: 'restart-clients',
} as const;

export const NETWORK_BUGS: readonly Bug[] = [
  {
    name: 'loss-outlasts-its-fault',
    mechanism: 'recovery from packet loss',
    property: 'etcd-leader-stable',
    tryFirst: 'packet-loss',
    file: 'apiserver/network.ts',
    replace: 'if (at < until) kept',
    with: 'kept',
  },
  {
    name: 'slow-reader-never-times-out',
    mechanism: 'request timeout',
    property: 'eventual-convergence',
    cluster: 'stalled readers',
    tryFirst: 'missing-resource',
    file: 'apiserver/sending.ts',
    replace: 'exchange.answer = fields;',
    with: 'exchange.answer = fields; exchange.deadline += 3600 * SECOND;',
  },
  {
    ...SLOW_STREAMING_LIST,
    name: 'watch-gets-the-request-timeout',
    file: 'apiserver/deadlines.ts',
    replace: "if (verb === 'watch') {",
    with: 'if (false) {',
  },
  {
    ...SLOW_STREAMING_LIST,
    name: 'overflow-cuts-off-the-closing-bookmark',
    file: 'apiserver/initial-events.ts',
    replace: ' || world.now >= stream.backlog.safeFrom) return;',
    with: ') return;',
  },
  {
    ...SLOW_STREAMING_LIST,
    name: 'closing-bookmark-is-never-sent',
    file: 'apiserver/initial-events.ts',
    replace: "send(world, { kind: 'initial-events',",
    with: "if (!request.sendInitialEvents) send(world, { kind: 'initial-events',",
  },
  {
    name: 'goaway-keeps-the-connection',
    mechanism: 'GOAWAY',
    property: 'clients-are-served',
    cluster: { twinOf: 'pile-up' },
    tryFirst: 'restart-apiserver',
    file: 'apiserver/connections.ts',
    replace: 'if (sendsGoaway(world, server, request)) dropConnection(world, request);',
    with: 'sendsGoaway(world, server, request);',
  },
];
