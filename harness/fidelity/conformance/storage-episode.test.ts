import { describe, expect, test } from 'vitest';
import { checkStorageEpisode } from './storage-episode.ts';

/** These episodes are not recordings: each is written from the rule that its test names. */
function differencesOf(setup: object, steps: [step: object, outcome?: object][]) {
  return checkStorageEpisode({
    kind: 'storage-episode',
    kubernetes: '1.34.3',
    input: { setup: { etcdVersion: '3.4.23', ...setup }, steps: steps.map(([step]) => step) },
    observed: { outcomes: steps.map(([, outcome = {}]) => outcome) },
  });
}

const wait = (seconds: number) => ({ do: 'wait', seconds });
const request = (verb: string, resource: string, name = 'a') => ({ do: 'request', verb, resource, name });
const fromCore = (status: number) => ({ status, stores: ['core'] });

describe('outages', () => {
  const stopLeader = { do: 'stop', target: 'core-leader' };
  const cachedList = { ...request('list', 'configmaps'), resourceVersion: '0' };
  const watch = { do: 'watch', resource: 'configmaps' };

  test.each([
    [2, 1],
    [3, 2],
    [5, 3],
  ])('%i members lose their quorum when %i have stopped', (coreMembers, stopped) => {
    expect(
      differencesOf({ coreMembers }, [
        [watch, { status: 200 }],
        ...Array.from({ length: stopped }, (): [object] => [stopLeader]),
        [wait(10)],
        [{ do: 'checkWatch' }, { open: true }],
        [cachedList, { status: 200, stores: [] }],
        [wait(40)],
        [{ do: 'checkWatch' }, { open: false }],
        [cachedList, { status: 429, error: 'cache-initializing', stores: [] }],
        [{ do: 'start', target: 'core' }, { starts: true }],
        [cachedList, { status: 200, stores: [] }],
      ]),
    ).toEqual([]);
  });

  test('no supervisor kills the server, however long etcd is dead', () => {
    expect(
      differencesOf({}, [
        [watch, { status: 200 }],
        [{ do: 'stop', target: 'core' }],
        [wait(120)],
        [{ do: 'checkWatch' }, { open: true }],
        [
          { do: 'probe', path: '/livez' },
          { status: 500, failed: ['etcd'] },
        ],
      ]),
    ).toEqual([]);
  });
});

test('an event lives from its last update', () => {
  expect(
    differencesOf({ apiserver: { 'event-ttl': '10s' } }, [
      [request('create', 'events'), fromCore(201)],
      [request('create', 'events', 'b'), fromCore(201)],
      [wait(6)],
      [request('update', 'events'), fromCore(200)],
      [wait(6)],
      [request('get', 'events', 'b'), fromCore(404)],
      [request('update', 'events'), fromCore(200)],
      [wait(6)],
      [request('get', 'events'), fromCore(200)],
      [wait(6)],
      [request('get', 'events'), fromCore(404)],
    ]),
  ).toEqual([]);
});
