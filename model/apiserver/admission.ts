/** Admission webhooks. A write keeps its seats while it waits for them. */
import { mix } from '../kernel/random.ts';
import { entryAt, setEntry } from '../kernel/table.ts';
import { NONE, VERBS, type WriteVerb } from '../protocol.ts';
import type { World } from '../world.ts';
import { continueAfter, selectionOf, type Exchange } from './exchange.ts';
import { reachOf } from './webhook-matching.ts';
import { callWebhook, failsWrite } from './webhook-services.ts';

/** A webhook, and the share of one caller's writes that it is called for. */
export interface WebhookMatch {
  readonly webhook: number;
  readonly share: number;
}

/**
 * Whether every webhook has had its say. If not, the write is waiting for the next: the mutating ones are
 * called in turn, and then the validating ones together (the two `Dispatch` functions, 1.30–1.37).
 */
export function admit(world: World, exchange: Exchange, verb: WriteVerb): boolean {
  const { webhooks } = world.setup;
  if (exchange.nextWebhook === webhooks.length) return true;
  const { request, server, nextWebhook } = exchange;
  // The same object falls on the same side of a selector each time.
  const lot = (mix(request.object === NONE ? request.id : request.object, 0) >>> 0) / 2 ** 32;
  const due = matchesOf(world, exchange, verb).flatMap(({ webhook, share }) =>
    webhook >= nextWebhook && lot < share ? webhook : [],
  );
  if (due.length === 0) return true;

  const called = webhooks[due[0]].mutating ? due.slice(0, 1) : due;
  exchange.nextWebhook = called[called.length - 1] + 1;
  const calls = called.map((index) => callWebhook(world, webhooks[index], server, request));
  const wait = calls.reduce((longest, { takes }) => Math.max(longest, takes), 0);
  const fails = calls.some(failsWrite);
  if (fails) exchange.answer = { status: 500, cause: 'webhook' };
  continueAfter(world, exchange, wait, fails ? 'answer-ready' : 'request-resumes');
  return false;
}

function matchesOf(world: World, exchange: Exchange, verb: WriteVerb): readonly WebhookMatch[] {
  const { id, subresource } = exchange.request.caller;
  const key = id * VERBS.length + VERBS.indexOf(verb);
  const known = entryAt(world.webhookMatches, key, null);
  if (known !== null) return known;

  const selection = selectionOf(world, exchange);
  const { group, plural, namespaces } = world.setup.resources[selection.resource];
  const namespace = namespaces === 0 ? '' : selection.namespace || null;
  const matches: readonly WebhookMatch[] = world.setup.webhooks.flatMap((webhook, index) => {
    const reach = reachOf(webhook, { verb, group, plural, subresource, namespace });
    return reach === 'none' ? [] : { webhook: index, share: reach === 'all' ? 1 : webhook.matches };
  });
  return setEntry(world.webhookMatches, key, matches, null);
}
