import { SECOND } from '../../../model/kernel/units.ts';
import { LEASES } from '../../config/cluster/built-in-resources.ts';
import { componentOf, groupsIn } from './groups.ts';
import { servedOf } from './habits.ts';
import { MEASURED, type Facts } from './facts.ts';
import { coveredTime } from './traffic.ts';

/** The control plane's own writes become background load, which the built-in clients send. */
export function claimBackgroundRates(facts: Facts): void {
  const seconds = coveredTime(facts.traffic) / SECOND;
  const place = { file: facts.traffic.logs.at(0)?.file };
  const totals = new Map<string, { writes: number; creates: number; uncollected: number }>();
  for (const { sender, habits } of groupsIn(facts)) {
    const component = componentOf(sender);
    for (const habit of habits) {
      const { resource, verb } = habit;
      const isHeartbeat =
        resource === LEASES ||
        (resource === 'nodes' && (component === 'kubelet' || (verb !== 'update' && verb !== 'patch')));
      if (verb === 'list' || verb === 'watch' || isHeartbeat) continue;
      const total = totals.get(resource) ?? { writes: 0, creates: 0, uncollected: 0 };
      totals.set(resource, total);
      if (component && (verb === 'update' || verb === 'patch')) total.writes += servedOf(habit);
      if (component && verb === 'create') total.creates += servedOf(habit);
      if (verb === 'create') total.uncollected += servedOf(habit);
      if (verb === 'delete' && !component) total.uncollected -= servedOf(habit);
    }
  }
  for (const [resource, { writes, creates, uncollected }] of totals) {
    const claim = (field: string, requests: number, basis: string): void => {
      const value = Number((requests / seconds).toPrecision(2));
      if (requests > 0)
        facts.claims.push({ path: ['resources', resource, field], value, place, basis, rank: MEASURED });
    };
    claim('writesPerSecond', writes, "the control plane's own updates");
    claim('createsPerSecond', creates, "the control plane's own creates");
    // One log cannot tell churn from growth, and growth without end would fail every check.
    if (resource !== 'events') claim('deletesPerSecond', uncollected, 'assumed to balance the creates');
  }
}
