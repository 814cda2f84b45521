import fc from 'fast-check';
import type { Command, CommandOf, CommandType } from '../../model/commands.ts';
import type { Setup } from '../../model/setup.ts';
import { RANGES, type Range } from './ranges.ts';
import { roundNumber } from './round-number.ts';
import { targetsOf, type Targets } from './targets.ts';

export type CommandArbitraries = ReadonlyMap<CommandType, fc.Arbitrary<Command>>;

/** The choices for each field that is not a number. A value shrinks toward the first. */
type Choices<Type extends CommandType> = {
  readonly [Field in keyof CommandOf<Type>]?: readonly CommandOf<Type>[Field][];
};

type Form = Readonly<Record<string, readonly unknown[]>>;

/** The forms of `wait`, and of each allowed command that has something to act on in this cluster. */
export function applicableForms(setup: Setup, allowed: readonly CommandType[]): [CommandType, Form[]][] {
  const isUsable = (form: Form): boolean => Object.values(form).every((choices) => choices.length > 0);
  return (Object.entries(forms(targetsOf(setup))) as [CommandType, Form[]][])
    .map(([type, candidates]): [CommandType, Form[]] => [type, candidates.filter(isUsable)])
    .filter(([type, usable]) => usable.length > 0 && (type === 'wait' || allowed.includes(type)));
}

export function commandArbitraries(setup: Setup, allowed: readonly CommandType[]): CommandArbitraries {
  return new Map(
    applicableForms(setup, allowed).map(([type, usable]) => [
      type,
      fc.oneof(...usable.map((form) => arbitraryOf(type, form))),
    ]),
  );
}

function forms(targets: Targets): { [Type in CommandType]: (Choices<Type> & Form)[] } {
  const { servers, clients: client, resources: resource, stores: store, backends: backend } = targets;
  const all = servers.map(() => 'all' as const);
  const rolling = servers.slice(1).map(() => 'rolling' as const);
  const informers = targets.informers.map((each) => ({ client: [each.client], resource: [each.resource] }));
  const either = [false, true];
  return {
    wait: [{}],
    'write-burst': [{ resource }],
    delete: [{ resource }],
    'restart-apiserver': [{ servers: [...all, ...all, ...rolling, ...servers], graceful: either }],
    'reinitialize-cache': [{ resource: targets.cachedResources, servers: [...all, ...servers] }],
    'drop-watches': [{ reset: either }, { client, reset: either }],
    'restart-clients': [{}, { client }],
    'add-nodes': [{}],
    'list-flood': [targets.flooders.length > 0 ? { client: targets.flooders } : {}],
    'event-storm': [{}],
    compact: [{ store }],
    defragment: [{ store }],
    'etcd-leader-change': [{ store }],
    'slow-disk': [{ store }],
    'etcd-outage': [{ store, mode: ['dead', 'no-quorum'] }],
    'packet-loss': [{}],
    partition: [{ server: servers }, { client }],
    deny: informers,
    'missing-resource': informers,
    'failing-conversion': [{ resource: targets.customResources }],
    'slow-backend': [{ backend }],
    'backend-outage': [{ backend }],
  };
}

function arbitraryOf(type: CommandType, form: Form): fc.Arbitrary<Command> {
  const fields = Object.fromEntries([
    ['type', fc.constant(type)],
    ...Object.entries(form).map(([field, choices]) => [field, fc.constantFrom(...choices)]),
    ...Object.entries<Range>(RANGES[type]).map(([field, range]) => [field, roundNumber(range)]),
  ]) as Record<string, fc.Arbitrary<unknown>>;
  return fc.record(fields, { noNullPrototype: true }) as fc.Arbitrary<Command>;
}
