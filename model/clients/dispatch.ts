/** Hands each timer and each message to the loop that it is for. */
import type { Timer } from '../kernel/agenda.ts';
import { succeeded, type Message, type Reply } from '../protocol.ts';
import { repeat, sendRepeat, sendWaiting, timedOut } from './call.ts';
import { onDiscoveryReply, sendDiscovery } from './discovery.ts';
import { processOf, type ClientTimerKind, type ClientWorld, type Loop } from './fleet.ts';
import type { ChoreTimerKind, LoopTimerKind, ProcessTimerKind } from './fleet.ts';
import { sendStep } from './informer-requests.ts';
import { checkSilence, onInformerReply, onInitialEvents, onProgress } from './informer.ts';
import { onWatchEnd, onWatchEvent, relistOnSchedule } from './informer.ts';
import { onLeaseReply, onStatusReply, sendLeaseRequest, sendStatus } from './kubelet.ts';
import { onLeaderReply, onLeaderWake } from './leader-election.ts';
import { exitUnlessSynced, onExit, startProcess } from './lifecycle.ts';
import { checkNodes, onNodeControllerReply } from './node-controller.ts';
import { onOpenLoopReply, sendFromStream } from './open-loop.ts';
import { onScheduledReply, tick } from './tickers.ts';
import { onTokenReply, sendTokenCall } from './tokens.ts';
import { onWorkerReply, requeueDue } from './work-queue.ts';

export function onClientTimer(world: ClientWorld, { kind, id, token }: Timer<ClientTimerKind>): void {
  switch (kind) {
    case 'client-wake':
    case 'client-repeat':
    case 'client-send':
    case 'client-give-up':
    case 'client-silence':
      return onLoopTimer(world, kind, world.fleet.loops[id], token);
    case 'client-stream':
      return sendFromStream(world, id);
    case 'client-relist':
    case 'client-requeue':
    case 'client-check-nodes':
      return onChoreTimer(world, kind, world.fleet.loops[id], token);
    case 'client-exit':
    case 'client-start':
    case 'client-sync-deadline':
      return onProcessTimer(world, kind, id, token);
  }
}

function onLoopTimer(world: ClientWorld, kind: LoopTimerKind, loop: Loop, token: number): void {
  if (token !== loop.token) return;
  if (loop.request === null) wake(world, loop);
  else if (kind === 'client-repeat') sendRepeat(world, loop, loop.request);
  else if (kind === 'client-send') sendWaiting(world, loop, loop.request);
  else if (kind === 'client-give-up') conclude(world, loop, timedOut(world, loop.request));
  else checkSilence(world, loop);
}

function onChoreTimer(world: ClientWorld, kind: ChoreTimerKind, loop: Loop, token: number): void {
  if (token !== processOf(world, loop).generation) return;
  if (kind === 'client-relist') relistOnSchedule(world, loop);
  else if (kind === 'client-requeue') requeueDue(world, loop);
  else checkNodes(world, loop);
}

function onProcessTimer(world: ClientWorld, kind: ProcessTimerKind, id: number, token: number): void {
  const owner = world.fleet.processes[id];
  if (token !== owner.generation) return;
  if (kind === 'client-exit') onExit(world, owner);
  else if (kind === 'client-start') startProcess(world, owner);
  else exitUnlessSynced(world, owner);
}

function wake(world: ClientWorld, loop: Loop): void {
  if (loop.role === 'node-lease') sendLeaseRequest(world, loop);
  else if (loop.role === 'informer') sendStep(world, loop);
  else if (loop.role === 'node-status') sendStatus(world, loop);
  else if (loop.role === 'leader-lease') onLeaderWake(world, loop);
  else if (loop.role === 'discovery') sendDiscovery(world, loop);
  else if (loop.role === 'token-request' || loop.role === 'token-review') sendTokenCall(world, loop);
  else tick(world, loop);
}

export function receive(world: ClientWorld, message: Message): void {
  const loop = world.fleet.loops[message.request.caller.id];
  if (loop.request === null || loop.request.id !== message.request.id) {
    if (message.kind === 'response') onOpenLoopReply(world, loop, message);
    return;
  }
  switch (message.kind) {
    case 'watch-event':
      return onWatchEvent(world, loop, message);
    case 'response':
      if (succeeded(message) || !repeat(world, loop, message)) conclude(world, loop, message);
      return;
    case 'bookmark':
      return onProgress(world, loop, message.revision);
    case 'initial-events':
      return onInitialEvents(world, loop, message);
    case 'watch-end':
      return onWatchEnd(world, loop, message);
  }
}

/** The request layer has done all that it will, and its caller hears the outcome. */
function conclude(world: ClientWorld, loop: Loop, answer: Reply): void {
  loop.request = null;
  switch (loop.role) {
    case 'node-lease':
      return onLeaseReply(world, loop, answer);
    case 'informer':
      return onInformerReply(world, loop, answer);
    case 'worker':
      return onWorkerReply(world, loop, answer);
    case 'node-status':
      return onStatusReply(world, loop, answer);
    case 'leader-lease':
      return onLeaderReply(world, loop, answer);
    case 'node-controller':
      return onNodeControllerReply(world, loop, answer);
    case 'discovery':
      return onDiscoveryReply(world, loop, answer);
    case 'token-request':
    case 'token-review':
      return onTokenReply(world, loop, answer);
    case 'poll':
    case 'write':
      return onScheduledReply(world, loop, answer);
  }
}
