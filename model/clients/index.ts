/**
 * Everything that sends requests. Clients push onto `ClientWorld.outbox`, and are handed what comes back.
 * Left out: discovery, authentication, conflicts between writers, resyncs and pod evictions.
 */
export {
  informerState,
  informerStates,
  reportSteadyRate,
  steadyRequestRate,
  type InformerState,
} from './census.ts';
export { onClientTimer, receive } from './dispatch.ts';
export { emptyFleet, type ClientTimerKind, type ClientWorld, type Fleet, type HangUp } from './fleet.ts';
export { addNodes, restartClients, startSteady } from './lifecycle.ts';
