import { expect, test } from 'vitest';
import { releaseOf } from '../versions.ts';
import { extend } from './profile.ts';
import { clientGo } from './profiles/go.ts';

test('extending a profile by nothing changes nothing', () => {
  const go = clientGo(releaseOf('1.34'));
  expect([extend(go, {}), extend(go, { informer: {} })]).toEqual([go, go]);
});
