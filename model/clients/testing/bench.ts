import { kindOf, type Command } from '../../commands.ts';
import { emptyAgenda, schedule, takeDue, type Timer } from '../../kernel/agenda.ts';
import { SECOND, seconds } from '../../kernel/units.ts';
import { createCatalog } from '../../objects/catalog.ts';
import { record } from '../../objects/history.ts';
import { copyView } from '../../objects/view.ts';
import type { ObservationKind, ObservationOf } from '../../observations.ts';
import { reply, type ApiRequest, type Message, type ReplyFields, type WatchEnd } from '../../protocol.ts';
import { smallSetup } from '../../testing/clusters.ts';
import { emptyFleet, informerStates, onClientTimer, receive, startSteady } from '../index.ts';
import type { ClientTimerKind, ClientWorld } from '../index.ts';

/** Undefined lets the request succeed. */
type Answer = (request: ApiRequest) => ReplyFields | undefined | false;

/** Clients in front of a server that answers in a millisecond, as a test tells it to. */
export function bench(cluster: object, only: string[]) {
  const whole = smallSetup({ kubernetesVersion: '1.34', ...cluster });
  const setup = { ...whole, clients: whole.clients.filter(({ name }) => only.includes(name)) };
  const world: ClientWorld = {
    now: 0,
    agenda: emptyAgenda(),
    setup,
    seed: 1,
    catalog: createCatalog(setup),
    fleet: emptyFleet(),
    observations: [],
    outbox: [],
  };
  let revision = 10;
  const watches = new Set(
    startSteady(
      world,
      setup.resources.map(() => revision),
    ),
  );
  const requests: ApiRequest[] = [];
  const hungUp = new Set<ApiRequest>();
  const tell = (message: Message) => void (hungUp.has(message.request) || receive(world, message));

  function respond(request: ApiRequest) {
    if (hungUp.has(request)) return;
    const view = copyView(world.catalog.views[request.caller.selection]);
    const fields = self.answer(request) || { status: 200 };
    if (request.caller.purpose === 'node-lease' && request.verb !== 'get' && fields.status === 200) {
      self.write(request.caller.resource, request.caller.replica);
    }
    tell(reply(world.now, request, 0, { revision, view, ...fields }));
    if (request.verb !== 'watch' || fields.status !== 200) return;
    watches.add(request);
    if (self.streamError) self.end('error', self.streamError);
    else if (self.fills && (request.sendInitialEvents || request.resourceVersion <= 0)) {
      tell({ kind: 'initial-events', at: world.now, request, revision, view });
    }
  }

  const self = {
    world,
    watches,
    requests,
    answer: (() => undefined) as Answer,
    /** The seconds until a request is answered. */
    latency: (() => 0.001) as (request: ApiRequest) => number,
    /** When false, a watch that should begin with initial events opens and stays silent. */
    fills: true,
    hungUp,
    /** Every new watch ends at once with an `ERROR` event of this status. */
    streamError: 0,
    run(length: number) {
      const until = world.now + seconds(length);
      for (;;) {
        for (const sent of world.outbox.splice(0)) {
          if (sent.kind === 'request')
            schedule(world, seconds(self.latency(sent)), 'answer', requests.push(sent) - 1, 0);
          else {
            hungUp.add(sent.request);
            watches.delete(sent.request);
          }
        }
        const timer = takeDue(world, until);
        if (!timer) break;
        if (timer.kind === 'answer') respond(requests[timer.id]);
        else onClientTimer(world, timer as Timer<ClientTimerKind>);
      }
      world.now = until;
    },
    end(how: WatchEnd['how'], status = 0, resource?: string) {
      for (const request of [...watches].filter(({ caller }) => !resource || caller.resource === resource)) {
        watches.delete(request);
        tell({ kind: 'watch-end', at: world.now, request, how, status, cause: '' });
      }
    },
    bookmark() {
      for (const request of watches) tell({ kind: 'bookmark', at: world.now, request, revision: ++revision });
    },
    write(resource: string, object: number, { deletes = false, edit = true } = {}) {
      const index = setup.resources.findIndex(({ name }) => name === resource);
      const write = {
        at: world.now,
        store: 'core',
        resource,
        revision: ++revision,
        object,
        edit,
        bytes: 0,
        deletes,
      };
      const change = record(world.catalog, index, write);
      for (const request of watches) {
        if (change.selections.includes(request.caller.selection)) {
          tell({ kind: 'watch-event', at: world.now, request, change });
        }
      }
    },
    sent: (purpose: string) => requests.filter(({ caller }) => caller.purpose === purpose),
    seen: <Kind extends ObservationKind>(kind: Kind) =>
      world.observations.filter((seen): seen is ObservationOf<Kind> => seen.kind === kind),
    states: (healedAt = world.now) => informerStates(world, healedAt),
  };
  return self;
}

/** One client named `app`, which by default follows 20 pods. */
export function benchOf(client: object, cluster: object = {}) {
  const clients = [{ name: 'app', informers: [{ resource: 'pods' }], ...client }];
  return bench({ resources: { pods: { objects: 20 } }, clients, ...cluster }, ['app']);
}

export const timeOf = ({ at }: { at: number }) => Math.round((at / SECOND) * 10) / 10;

/** The seconds from each to the next, to one decimal. */
export const gaps = (events: { at: number }[]) =>
  events.slice(1).map(({ at }, index) => timeOf({ at: at - events[index].at }));

export const verbs = (requests: ApiRequest[]) => requests.map(({ verb }) => verb).join(' ');

/** Each request as its second, its kind and its version, such as `0.8 list@10`. */
export const trace = (requests: ApiRequest[]) =>
  requests
    .map((sent) => {
      const version = sent.resourceVersion < 0 ? '' : `@${sent.resourceVersion}`;
      return `${timeOf(sent)} ${sent.sendInitialEvents ? 'watch-list' : sent.continue ? 'page' : sent.verb}${version}`;
    })
    .join(', ');

/** Gives these answers in turn, and lets every later request succeed. */
export const inTurn =
  (...answers: ReturnType<Answer>[]): Answer =>
  () =>
    answers.shift();

export const NEXT_PAGE = {
  revision: 10,
  offset: 1,
  view: { count: 20, digest: 0, deletes: 0, edits: 0 },
  keys: 20,
};

/** Starts a fault that needs no servers. */
export const startTraffic = (world: ClientWorld, command: Command) =>
  kindOf(command).start!(world as never, command);
