/** Writes that meet admission webhooks which answer, lag, hang or have no endpoints. */
import { z } from 'zod';
import { startFault } from '../../../model/faults/active.ts';
import { HOUR, MINUTE, SECOND, seconds } from '../../../model/kernel/units.ts';
import type { ApiRequest } from '../../../model/protocol.ts';
import { flagsField, ModelLab, rowSetup } from './model-lab.ts';
import { differences, partOf, UnsupportedRow, type RowCheck } from './row.ts';

const time = z.number().min(0).max(120);

const admissionInput = z.object({
  flags: flagsField.default({}),
  manifests: z.array(z.unknown()),
  services: z.record(z.string(), z.union([time, z.literal('no-endpoints')])),
  requests: z.array(
    z.object({
      verb: z.enum(['get', 'create', 'update', 'patch', 'delete']),
      resource: z.string(),
      subresource: z.string().optional(),
      namespace: z.string().optional(),
      user: z.string().optional(),
      unchanged: z.boolean().default(false),
      timeoutSeconds: time.default(0),
      at: time.default(0),
    }),
  ),
});

export const checkAdmissionEpisode: RowCheck = (row) => {
  const { flags, manifests, services, requests } = partOf(row, 'input', admissionInput);
  const resources = Object.fromEntries(requests.map(({ resource }) => [resource, { writesPerSecond: 0 }]));
  const lab = new ModelLab(
    rowSetup({ kubernetesVersion: row.kubernetes, apiServers: { flags }, manifests, resources }),
  );
  for (const [service, state] of Object.entries(services)) {
    if (!lab.world.setup.webhookServices.some(({ name }) => name === service))
      throw new UnsupportedRow(`no webhook has the service ${service}`);
    const lasting = { service, seconds: HOUR / SECOND };
    startFault(
      lab.world,
      state === 'no-endpoints'
        ? { type: 'webhook-outage', mode: 'refuses', ...lasting }
        : { type: 'slow-webhook', delaySeconds: state, ...lasting },
    );
  }
  const sent = requests.map(({ verb, unchanged, timeoutSeconds, at, ...asker }, index) => {
    lab.wait(seconds(at) - lab.world.now);
    const named = { ...asker, fieldSelector: `metadata.name=probe-${index}` };
    return lab.send(named, verb, { unchanged, timeout: seconds(timeoutSeconds) });
  });
  lab.wait(MINUTE);
  return differences(
    row.observed,
    sent.map((request) => outcomeOf(lab, request)),
  );
};

function outcomeOf(lab: ModelLab, request: ApiRequest): object | undefined {
  const reply = lab.seen('response', request).at(0);
  const reached = lab.seen('webhook-call', request).filter(({ outcome }) => outcome !== 'refused');
  return (
    reply && {
      status: reply.status,
      seconds: Math.round((reply.at - request.at) / SECOND),
      called: reached.map(({ webhook }) => webhook).sort(),
      stored: request.verb !== 'get' && reply.revision > 0,
    }
  );
}
