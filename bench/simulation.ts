import { emptyAgenda, schedule, takeDue } from '../model/kernel/agenda.ts';
import { between, randomStream } from '../model/kernel/random.ts';
import { MILLISECOND, NEVER, SECOND } from '../model/kernel/units.ts';
import { show, showMedian, timed } from './figures.ts';
import type { Restart, RestartFigures } from './restart.ts';
import { inOwnProcess, inRounds } from './rounds.ts';

function restart(size: Restart): RestartFigures {
  const figures = inOwnProcess<RestartFigures>('restart.js', size, [
    '--max-old-space-size=1024',
    '--expose-gc',
  ]);
  if (figures.violated.length > 0)
    console.log(`  At ${size.nodes} nodes it violated ${figures.violated.join(', ')}.`);
  return figures;
}

export async function speed(): Promise<void> {
  const rounds = inRounds(() => restart({ nodes: 5000, minutes: 10 }));
  const bare = await timed(() => bareEventLoop(rounds[0]));
  console.log(
    '  Ten minutes with a restart: 5,000 nodes, 150,000 pods, 100 pod writes a second, every monitor.',
  );
  show('events', rounds[0].events, '');
  const [walls, cpus] = [rounds.map(({ wall }) => wall), rounds.map(({ cpu }) => cpu)];
  showMedian('wall time', walls, 's');
  showMedian('CPU time', cpus, 's');
  const speedups = rounds.map(({ simulatedSeconds, cpu }) => simulatedSeconds / cpu);
  showMedian('faster than real time, by CPU time', speedups, 'times', { least: 200 });
  show('peak resident memory', Math.max(...rounds.map(({ residentMiB }) => residentMiB)), 'MiB', {
    most: 1024,
  });
  show('CPU time of a bare event loop with as many timers', bare.cpu, 's');
  const ratios = cpus.map((cpu) => cpu / bare.cpu);
  showMedian('the model against that limit', ratios, 'times');
}

/** As many timers wait, and as many fire, as in the model; nine in ten are short, like a request's. */
function bareEventLoop({ timers, events }: RestartFigures): void {
  const clock = { now: 0, agenda: emptyAgenda() };
  const random = randomStream(1, 'bench');
  for (let id = 0; id < timers; id++) schedule(clock, between(random, SECOND, 20 * SECOND), 'tick', id, 0);
  for (let fired = 0; fired < events; fired++) {
    const timer = takeDue(clock, NEVER);
    if (!timer) return;
    const delay = timer.token % 10 === 9 ? between(random, SECOND, 20 * SECOND) : MILLISECOND;
    schedule(clock, delay, 'tick', timer.id, timer.token + 1);
  }
}

export function scaling(): void {
  const [small, large] = [1500, 15_000].map((nodes) => restart({ nodes, minutes: 10 }));
  show('CPU time at 1,500 nodes', small.cpu, 's');
  show('CPU time at 15,000 nodes, in a heap of 1 GiB', large.cpu, 's');
  show('peak resident memory at 15,000 nodes', large.residentMiB, 'MiB');
  show('the cost of ten times the nodes', large.cpu / small.cpu, 'times', { most: 15 });
}

export function memory(): void {
  const [short, long] = [10, 100].map((minutes) => restart({ nodes: 1500, minutes, weigh: true }));
  show('largest live heap in 10 minutes, at 1,500 nodes', short.liveMiB, 'MiB');
  show('largest live heap in 100 minutes', long.liveMiB, 'MiB');
  show('the memory of ten times the duration', long.liveMiB / short.liveMiB, 'times', { most: 1.2 });
}
