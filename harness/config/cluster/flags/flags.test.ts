import { describe, expect, test } from 'vitest';
import { GIB, HOUR, MINUTE } from '../../../../model/kernel/units.ts';
import { releaseOf, type ReleaseName } from '../../../../model/versions.ts';
import { readEtcdFlags } from './etcd.ts';
import { gatesSetBy, parseGates } from './gates.ts';
import { normalizeFlags, validateFlags, type Flags } from './index.ts';
import { FlagReader } from './reader.ts';

const apiServer = (flags: Flags, release: ReleaseName = '1.34') =>
  validateFlags('kube-apiserver', flags, releaseOf(release)).map(({ message }) => message);
const gates = (value: string, release: ReleaseName) => apiServer({ 'feature-gates': value }, release);

describe('normalizeFlags', () => {
  test.each([
    [{ 'event-ttl': '2h', '--watch-cache': true, 'feature-gates': { A: true, B: false } }],
    [{ '--event_ttl=2h': null, 'watch-cache': 'true', 'feature-gates': ['A=true', 'B=false'] }],
    [
      [
        '--event-ttl=1h',
        'event-ttl=2h',
        '--watch-cache',
        '--feature-gates=A=true',
        '--feature-gates=B=false',
      ],
    ],
    [['--event-ttl', '2h', '--watch-cache', '--feature-gates "A=true,B=false"']],
    [[{ name: 'event-ttl', value: '2h' }, { 'watch-cache': true }, 'feature-gates=A=true,B=false']],
  ])('reads each way of writing flags (%#)', (written) => {
    expect(normalizeFlags(written)).toEqual({
      'event-ttl': '2h',
      'watch-cache': 'true',
      'feature-gates': 'A=true,B=false',
    });
  });
});

describe('feature gates', () => {
  test.each([
    ['kube:WatchList = false, APIServerTracing=true,', '1.33', []],
    ['SidecarContainers=false', '1.32', []],
    ['SidecarContainers=false', '1.33', ['SidecarContainers is locked to true in 1.33']],
    ['WatchList', '1.34', ['expected Name=true or Name=false, found "WatchList"']],
    ['watchlist=true', '1.34', ['1.34 has no feature gate "watchlist"; did you mean "WatchList"?']],
    ['WatchLists=true', '1.36', ['1.36 has no feature gate "WatchLists"; did you mean "WatchList"?']],
    ['SomethingNew=true', '1.37', ['1.37 has no feature gate "SomethingNew"']],
    ['SomethingNew=true', '1.38', []],
    ['InOrderInformers=false', '1.35', []],
    ['InOrderInformers=false', '1.36', ['InOrderInformers is locked to true in 1.36']],
    ['WatchListClient=false', '1.38', ['WatchListClient is locked to true in 1.38']],
    ['NodeControllerLeaseCircuitBreaker=false,NativeHistograms=false', '1.37', []],
    ['BtreeWatchCache=false', '1.36', ['BtreeWatchCache is locked to true in 1.36']],
    ['BtreeWatchCache=true', '1.37', ['1.37 has no feature gate "BtreeWatchCache"']],
    ['APIPriorityAndFairness=true', '1.36', ['1.36 has no feature gate "APIPriorityAndFairness"']],
  ] as const)('%s on %s', (value, release, messages) => expect(gates(value, release)).toEqual(messages));

  test.each([
    ['StructuredAuthorizationConfiguration', '1.35', '1.36'],
    ['StreamingCollectionEncodingToProtobuf', '1.36', '1.37'],
    ['StreamingCollectionEncodingToJSON', '1.36', '1.37'],
    ['APIServerTracing', '1.36', '1.37'],
  ] as const)('%s is still in %s, and gone from %s', (gate, last, next) => {
    expect(gates(`${gate}=true`, last)).toEqual([]);
    expect(gates(`${gate}=true`, next)).toEqual([`${next} has no feature gate "${gate}"`]);
  });

  test('AllAlpha and AllBeta yield to a gate that is named', () => {
    expect(gatesSetBy(parseGates('AllAlpha=true,WatchList=false'), releaseOf('1.30'))).toEqual({
      ConsistentListFromCache: true,
      WatchList: false,
    });
    const noBeta = gatesSetBy(parseGates('AllBeta=false'), releaseOf('1.34'));
    expect(noBeta).toMatchObject({ WatchList: false, ListFromCacheSnapshot: false });
    expect(noBeta).not.toHaveProperty('ConsistentListFromCache');
  });
});

describe('kube-apiserver', () => {
  test.each([
    [{ 'max-request-inflight': '1' }, 'did you mean "max-requests-inflight"?'],
    [{ 'min-request-timeout': '30m' }, 'a plain whole number of seconds'],
    [{ 'request-timeout': '-1s' }, 'must not be negative'],
    [{ 'watch-cache': 'no' }, 'expected true or false'],
    [{ 'watch-cache-sizes': 'pods=0' }, 'expected resource.group#size'],
    [{ 'emulated-version': '1.30' }, '1.34 can emulate 1.31, 1.32, 1.33, 1.34'],
    [{ 'emulated-version': '1.33.2' }, 'with no patch number'],
    [
      { 'emulated-version': 'kube=v1.32', 'feature-gates': 'ListFromCacheSnapshot=true' },
      '1.34 emulating 1.32 has no feature gate',
    ],
    [{ 'quota-backend-bytes': '1' }, 'is a flag of etcd'],
    [{ 'etcd-servers-overrides': '/events#https://a,https://user:secret@b' }, 'which entry 2 is not'],
  ])('refuses %j', (flags, message) => expect(apiServer(flags)).toEqual([expect.stringContaining(message)]));

  test('accepts flags that are not modeled, and no limit at all with APF off', () => {
    const unlimited = { 'max-requests-inflight': '0', 'max-mutating-requests-inflight': '0x0' };
    expect(
      apiServer({ ...unlimited, 'enable-priority-and-fairness': 'false', 'default-watch-cache-size': '1' }),
    ).toEqual([]);
  });

  test.each([
    [{ 'max-requests-inflight': '-1' }, '1.30', '1.31'],
    [{ 'shutdown-delay-duration': '-1s' }, '1.30', '1.31'],
    [{ 'etcd-servers-overrides': '/events#https://a;' }, '1.33', '1.34'],
    [{ 'feature-gates': 'kube:WatchList=true' }, '1.31', '1.30'],
  ] as const)('%j starts on %s and not on %s', (flags, lenient, strict) => {
    expect([apiServer(flags, lenient).length, apiServer(flags, strict).length]).toEqual([0, 1]);
  });

  test('1.30 has no --storage-initialization-timeout', () => {
    expect(apiServer({ 'storage-initialization-timeout': '2m' }, '1.30')).toEqual(['1.30 has no such flag']);
    expect(apiServer({ 'storage-initialization-timeout': '2m' }, '1.31')).toEqual([]);
  });
});

describe('etcd', () => {
  test.each([
    [{}, { quotaBytes: 2 * GIB, autoCompaction: null, progressNotifyInterval: 10 * MINUTE }],
    [{ 'quota-backend-bytes': '0' }, { quotaBytes: 2 * GIB }],
    [{ 'quota-backend-bytes': '-1' }, { quotaBytes: 0 }],
    [{ 'heartbeat-interval': '0100' }, { heartbeatInterval: 64_000 }],
    [{ 'auto-compaction-retention': '1' }, { autoCompaction: { mode: 'periodic', retention: HOUR } }],
    [{ 'auto-compaction-retention': '5m' }, { autoCompaction: { mode: 'periodic', retention: 5 * MINUTE } }],
    [
      { 'auto-compaction-mode': 'revision', 'auto-compaction-retention': '5m' },
      { autoCompaction: { mode: 'revision', retention: 300e9 } },
    ],
    [{ 'experimental-watch-progress-notify-interval': '5s' }, { progressNotifyInterval: 5e6 }],
  ])('reads %j', (flags, settings) => expect(readEtcdFlags(new FlagReader(flags))).toMatchObject(settings));

  test('the progress flag lost its prefix in 3.6', () => {
    const flags = { 'watch-progress-notify-interval': '5s' };
    expect(validateFlags('etcd', flags, undefined, '3.5.21')).toHaveLength(1);
    expect(validateFlags('etcd', flags, undefined, '3.6.5')).toEqual([]);
  });

  test.each([
    ['enable-v2', '3.5.21', '3.6.0', 'etcd has no such flag from 3.6'],
    ['experimental-initial-corrupt-check', '3.6.5', '3.7', 'etcd has no such flag from 3.7'],
    [
      'experimental-watch-progress-notify-interval',
      '3.6.5',
      'v3.7.4',
      'etcd has no such flag from 3.7; write watch-progress-notify-interval',
    ],
  ])('%s starts on %s and not on %s', (flag, lenient, strict, message) => {
    expect(validateFlags('etcd', { [flag]: '5s' }, undefined, lenient)).toEqual([]);
    expect(validateFlags('etcd', { [flag]: '5s' }, undefined, strict)).toMatchObject([{ flag, message }]);
  });

  test('an environment variable is not taken for an unknown flag', () => {
    expect(validateFlags('etcd', normalizeFlags({ ETCD_ELECTION_TIMEOUT: 5000 }), undefined)).toMatchObject([
      { message: 'unknown flag; did you mean "election-timeout"?' },
    ]);
  });
});
