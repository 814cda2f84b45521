/** For each kind of row that the lab can run again: the server that it needs, and how it is run. */
import { z } from 'zod';
import { apfEpisodeInput } from '../conformance/apf-episode.ts';
import { classifyInput } from '../conformance/apf.ts';
import { routingInput } from '../conformance/cache-routing.ts';
import { cacheEpisodeInput } from '../conformance/cache-steps.ts';
import { herdInput } from '../conformance/herd.ts';
import { partOf, UnsupportedRow, type Row } from '../conformance/row.ts';
import type { Lab } from '../../lab/servers/lab.ts';
import { playOnServer } from './real-episode.ts';
import { RealFlow, validate, validationInput } from './real-flow.ts';
import { herdStage } from './real-herd.ts';
import { playQueuing } from './real-queuing.ts';
import { routingStage } from './real-routing.ts';
import type { ServerSettings, Stage } from './session.ts';

export interface Rerun {
  /** The row, cut down to what the lab can see. */
  readonly row: Row;
  /** Its input, with the defaults filled in. */
  readonly input: unknown;
  readonly server: ServerSettings;
  /** Rows of a kind on the same server share a stage if this is the same. */
  readonly stage?: unknown[];
  /** Its stage leaves the lab unfit for any other. */
  readonly spoilsLab?: boolean;
  open(lab: Lab): Stage<never> | Promise<Stage<never>>;
}

const USUAL_SERVER = { etcdCapable: true, featureGates: {}, compactor: true };
const anyFields = z.looseObject({});

function serverOf({ etcdCapable, featureGates, compactor }: ServerSettings): ServerSettings {
  return { etcdCapable, featureGates, compactor };
}

function serverWith(given: object): ServerSettings {
  const flags = z.record(z.string(), z.coerce.string()).parse(given);
  return Object.keys(flags).length > 0 ? { ...USUAL_SERVER, flags } : USUAL_SERVER;
}

const KINDS: Record<string, (row: Row) => Omit<Rerun, 'row'> & { row?: Row }> = {
  'cache-routing'(row) {
    const input = partOf(row, 'input', routingInput);
    const stage = [input.cache, input.objects];
    return { input, server: serverOf(input), stage, open: (lab) => routingStage(lab, input) };
  },
  'cache-episode'(row) {
    const input = partOf(row, 'input', cacheEpisodeInput);
    const open = (lab: Lab): Stage<typeof input> => ({ lanes: [(own) => playOnServer(lab, own, own.steps)] });
    return { input, server: serverOf(input), open };
  },
  herd(row) {
    const input = partOf(row, 'input', herdInput);
    const stage = [input.objects, input.nodes, input.cache];
    return { input, server: serverOf(input), stage, spoilsLab: true, open: (lab) => herdStage(lab, input) };
  },
  'apf-classify'(row) {
    const input = partOf(row, 'input', classifyInput);
    const { bypass, flowSchema, priorityLevel } = partOf(row, 'observed', anyFields);
    const headersOnly = { ...partOf(row, 'input', anyFields), headersOnly: true };
    return {
      row: { ...row, input: headersOnly, observed: { bypass, flowSchema, priorityLevel } },
      input,
      server: serverWith(input.flags),
      open(lab): Stage<typeof input> {
        const flow = new RealFlow(lab);
        return { lanes: [(own) => flow.classify(own.objects, own)], close: () => flow.configure([]) };
      },
    };
  },
  'apf-episode'(row) {
    const input = partOf(row, 'input', apfEpisodeInput);
    const open = (lab: Lab): Stage<typeof input> => {
      const flow = new RealFlow(lab);
      return { lanes: [(own) => playQueuing(lab, flow, own.objects, own.steps)] };
    };
    return { input, server: serverWith(input.flags), open };
  },
  'apf-validation'(row) {
    const input = partOf(row, 'input', validationInput);
    const open = (lab: Lab): Stage<typeof input> => ({ lanes: [(own) => validate(lab, own)] });
    return { input, server: USUAL_SERVER, open };
  },
};

export function rerunOf(row: Row): Rerun {
  if (Object.hasOwn(KINDS, row.kind)) return { row, ...KINDS[row.kind](row) };
  throw new UnsupportedRow(`the lab runs only ${Object.keys(KINDS).join(', ')}`);
}
