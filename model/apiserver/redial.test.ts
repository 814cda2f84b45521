import { expect, test } from 'vitest';
import { inSeconds } from '../testing/clusters.ts';
import { labOf, WIDGETS, type Lab } from './testing/lab.ts';

const RESOURCES = ['pods', 'nodes', 'services', 'secrets', WIDGETS];
const unkilled = () => labOf({ apiServers: { livenessProbe: { exclude: ['etcd'] } } });
const answeredAt = (lab: Lab) =>
  RESOURCES.map((name) => lab.send(name, 'get')).map((get) => Math.floor(inSeconds(lab.answer(get))));

test('after 55 s of refusals each resource, and the probe, comes back at its own ninth dial', () => {
  const lab = unkilled();
  lab.outage(55);
  lab.until(55);
  const times = answeredAt(lab);
  lab.until(90);
  expect(new Set(times).size).toBeGreaterThan(1);
  // The waits are 1 s, growing by 1.6, and add up to 70 s give or take a fifth.
  for (const time of [...times, parseInt(lab.serverLog()[1])]) expect(Math.abs(time - 70)).toBeLessThan(15);
});

test('a cache that is not yet connected hears nothing, and then catches up', () => {
  const lab = unkilled();
  const watch = lab.watch('pods');
  lab.outage(52);
  lab.until(53);
  lab.write('pods', 7);
  expect(lab.objectsSent(watch)).toEqual([]);
  lab.until(90);
  expect(lab.objectsSent(watch)).toEqual([7]);
});

test('a connection that was never refused needs no dial', () => {
  const lab = unkilled();
  lab.inject({ type: 'partition', server: 0, seconds: 30 });
  expect(new Set(answeredAt(lab))).toEqual(new Set([30]));
});
