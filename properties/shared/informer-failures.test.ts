import { expect, test } from 'vitest';
import { call, caller, request, watchEnd } from '../testing/history.ts';
import { isFailedReply, isFailedWatch, readsEverything } from './informer-failures.ts';

test.each([
  ['informer', { status: 200 }, false],
  ['informer', { status: 429 }, true],
  ['informer', { status: 0, cause: 'refused' }, true],
  ['informer', { status: 0, cause: 'hung-up' }, false],
  ['poll', { status: 500 }, false],
])("the answer to a request by %s, %j, is an informer's failure: %s", (purpose, answer, failed) => {
  expect(isFailedReply(call(0, caller(0, { purpose }), 'list', answer)[1])).toBe(failed);
});

test.each([
  ['informer', 'error', 60, true],
  ['informer', 'closed', 0.999, true],
  ['informer', 'closed', 1, false],
  ['informer', 'reset', 0.5, true],
  ['informer', 'hung-up', 0.5, false],
  ['poll', 'error', 0.5, false],
])('a watch by %s that ends (%s) after %d s has failed: %s', (purpose, how, life, failed) => {
  expect(isFailedWatch(watchEnd(5 + life, request(5, caller(0, { purpose }), 'watch'), how))).toBe(failed);
});

test.each([
  ['list', { resourceVersion: 7 }, true],
  ['watch', {}, true],
  ['watch', { resourceVersion: 0 }, true],
  ['watch', { resourceVersion: 1 }, false],
  ['watch', { resourceVersion: 7, sendInitialEvents: true }, true],
  ['get', {}, false],
])('a %s with %j reads every object: %s', (verb, options, everything) => {
  expect(readsEverything(request(0, caller(), verb, options))).toBe(everything);
});
