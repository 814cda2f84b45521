import { describe, expect, test } from 'vitest';
import { SECOND } from '../../kernel/units.ts';
import { NONE } from '../../protocol.ts';
import { releaseOf } from '../../versions.ts';
import { blankInformer } from '../informer-state.ts';
import { extend, type Fault, type Profile, type Reaction } from '../profile.ts';
import { chooseReaction, type ExactPlace } from '../reactions.ts';
import * as broken from './broken.ts';
import { clientGo } from './go.ts';
import { clientNode1, clientNode2, clientPython, kopf } from './other-languages.ts';

const release = releaseOf('1.34');
const LISTS: ExactPlace[] = ['first-list', 'relist', 'page'];
const EVERYWHERE: ExactPlace[] = [...LISTS, 'watch-list', 'watch', 'stream'];
const NETWORK: Fault[] = ['refused', 'reset', 'timeout'];
const ERRORS: Fault[] = [400, 404, 500, 503];
const TOO_LARGE = 'version-too-large';

/** The reactions of one new informer to these faults in a row. */
function reactions({ informer: policy }: Profile, place: ExactPlace, ...faults: Fault[]) {
  const informer = blankInformer({ loop: 0, queue: NONE, shows: '', copyOf: NONE }, 0);
  return faults.map((fault) => {
    const { action, wait, exitCode = 1 } = chooseReaction(informer, policy, place, fault);
    return [action, action === 'exit' && exitCode, wait === 'backoff' ? wait : wait / SECOND]
      .filter(Boolean)
      .join(' ');
  });
}

// `retry` in an open stream is a resume, and after a list a new cycle.
function table(profile: Profile, rows: [ExactPlace[], Fault[], string][]) {
  test.each(rows)('at %j, %j: %s', (places, faults, expected) => {
    const all = places.flatMap((place) => faults.flatMap((fault) => reactions(profile, place, fault)));
    expect(all).toEqual(all.map(() => expected));
  });
}

describe('client-go', () => {
  table(clientGo(release), [
    [LISTS, [...ERRORS, ...NETWORK, 401, 403, 429, 504], 'relist backoff'],
    [['first-list', 'relist', 'watch-list'], [410, TOO_LARGE], 'relist-unset'],
    [['page'], [410], 'list-unpaged'],
    [['watch-list', 'watch'], [429, 'refused'], 'retry backoff'],
    [['watch-list', 'watch', 'stream'], ['reset', 'timeout'], 'retry'],
    [['watch-list'], [...ERRORS, 401, 403, 'stream-reset'], 'fall-back'],
    [['watch', 'stream'], [...ERRORS, 401, 403, 410, TOO_LARGE], 'relist backoff'],
    [['stream'], ['short-watch', 'stream-reset'], 'relist backoff'],
    [['stream'], ['closed', 'silence'], 'retry'],
    [['stream'], [429], 'resume backoff'],
  ]);

  test('a list drops its version at once only every other time; a watch-list always does', () => {
    expect(reactions(clientGo(release), 'relist', 410, 410, 410)).toEqual([
      'relist-unset',
      'relist backoff',
      'relist-unset',
    ]);
    expect(reactions(clientGo(release), 'watch-list', 410, 410)).toEqual(['relist-unset', 'relist-unset']);
  });
});

describe.each([
  ['1.4.0', clientNode1, ''],
  ['2.0.2', clientNode2, ' backoff'],
])('client-node %s', (_, profile, wait) => {
  table(profile(release), [
    [[...LISTS, 'watch'], [...ERRORS, ...NETWORK, 401, 403, 429, TOO_LARGE], 'retry 5'],
    [LISTS, [410], 'retry 5'],
    [['watch', 'stream'], [410], `relist${wait}`],
    [['stream'], ['closed', ...ERRORS], `resume${wait}`],
    [['stream'], ['reset', 'stream-reset'], 'retry 5'],
    [['stream'], ['silence'], 'retry'],
  ]);
});

describe('client-python', () => {
  table(clientPython(release), [
    [EVERYWHERE, [...ERRORS, ...NETWORK, 401, 403, 429, TOO_LARGE], 'exit 1'],
    [[...LISTS, 'watch'], [410], 'exit 1'],
    [['stream'], ['closed'], 'retry'],
  ]);

  test('an expired version is tried once more', () => {
    expect(reactions(clientPython(release), 'stream', 410, 410)).toEqual(['resume', 'exit 1']);
  });
});

describe('kopf', () => {
  table(kopf(release), [
    [EVERYWHERE, [...ERRORS, 403], 'stall'],
    [['stream'], [401, 429], 'stall'],
    [[...LISTS, 'watch'], [410], 'stall'],
    [['stream'], [410], 'relist 0.1'],
    [[...LISTS, 'watch'], [429], 'relist 0.1'],
    [[...LISTS, 'watch'], [401], 'exit 1'],
    [LISTS, [...NETWORK, 'stream-reset'], 'retry 0.1'],
    [['watch', 'stream'], [...NETWORK, 'stream-reset'], 'resume'],
    [['stream'], ['closed', 'silence'], 'retry'],
  ]);
});

describe.each<[keyof typeof broken, [ExactPlace[], Fault[], string]]>([
  ['ignoresRetryAfter', [EVERYWHERE, [429], 'retry 0.5']],
  ['retriesForbidden', [EVERYWHERE, [403], 'retry 0.5']],
  ['givesUpOn429', [EVERYWHERE, [429], 'stall']],
  ['neverRelists', [['watch', 'stream'], [410, ...ERRORS, 'short-watch'], 'resume backoff']],
])('the broken profile %s', (name, wrong) => {
  table(broken[name](release), [
    wrong,
    [LISTS, ERRORS, 'relist backoff'],
    [['watch-list'], ERRORS, 'fall-back'],
  ]);
});

test("a profile's own rules come first, and one with `times` gives way after that many uses in a row", () => {
  const rules: Reaction[] = [
    { faults: [500], action: 'rewatch', wait: 0, times: 2 },
    { faults: [403], action: 'stall', wait: 0, times: 1 },
  ];
  const profile = extend(clientGo(release), { informer: { reactions: rules } });
  expect(reactions(profile, 'watch', 500, 500, 500, 500, 403, 500, 500).join()).toBe(
    'rewatch,rewatch,relist backoff,rewatch,stall,rewatch,rewatch',
  );
});
