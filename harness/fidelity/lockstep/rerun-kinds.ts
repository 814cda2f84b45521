/** For each kind of row that the lab can run again: the server that it needs, and how it is run. */
import { z } from 'zod';
import { classifyInput } from '../conformance/apf.ts';
import { routingInput } from '../conformance/cache-routing.ts';
import { cacheEpisodeInput } from '../conformance/cache-steps.ts';
import { herdInput } from '../conformance/herd.ts';
import { partOf, UnsupportedRow, type Row } from '../conformance/row.ts';
import type { Lab } from '../../lab/servers/lab.ts';
import { withRealEpisode } from './real-episode.ts';
import { RealFlow, validate, validationInput } from './real-flow.ts';
import { herdStage } from './real-herd.ts';
import { routingStage } from './real-routing.ts';
import type { ServerSettings } from './session.ts';
import type { Stage } from './stage.ts';

export interface Rerun {
  /** The row, cut down to what the lab can see. */
  readonly row: Row;
  readonly server: ServerSettings;
  /** Rows share a lab if `server` and this are the same, and within it a stage if `stage` is. */
  readonly lab: string;
  readonly stage: string;
  open(lab: Lab): Promise<Stage<unknown>>;
}

interface Kind<Input> {
  readonly schema: z.ZodType<Input>;
  server?(input: Input, row: Row): ServerSettings;
  stage?(input: Input): unknown[];
  /** Its stage leaves the lab unfit for any other. */
  readonly spoilsLab?: boolean;
  narrow?(row: Row): Row;
  open(lab: Lab, input: Input): Stage<Input> | Promise<Stage<Input>>;
}

const USUAL_SERVER = { etcdCapable: true, featureGates: {}, compactor: true };
const serverOf = ({ etcdCapable, featureGates, compactor }: ServerSettings): ServerSettings => ({
  etcdCapable,
  featureGates,
  compactor,
});
const anyFields = z.looseObject({});
const writtenFlags = z.object({ flags: z.record(z.string(), z.coerce.string()).optional() });

function kind<Input>({ schema, server, stage, spoilsLab, narrow, open }: Kind<Input>): (row: Row) => Rerun {
  return (row) => {
    const input = partOf(row, 'input', schema);
    const stageKey = JSON.stringify([row.kind, stage?.(input)]);
    return {
      row: narrow?.(row) ?? row,
      server: server?.(input, row) ?? USUAL_SERVER,
      lab: spoilsLab ? stageKey : '',
      stage: stageKey,
      async open(lab) {
        const { lanes, close } = await open(lab, input);
        return { lanes: lanes.map((lane) => (given) => lane(schema.parse(given))), close };
      },
    };
  };
}

const KINDS = new Map(
  Object.entries({
    'cache-routing': kind({
      schema: routingInput,
      server: serverOf,
      stage: ({ cache, objects }) => [cache, objects],
      open: routingStage,
    }),
    'cache-episode': kind({
      schema: cacheEpisodeInput,
      server: serverOf,
      open: (lab) => ({
        lanes: [
          (input) =>
            withRealEpisode(lab, input, async (episode) => {
              const outcomes = [];
              for (const step of input.steps) outcomes.push(await episode.take(step));
              return outcomes;
            }),
        ],
      }),
    }),
    herd: kind({
      schema: herdInput,
      server: serverOf,
      stage: ({ objects, nodes, cache }) => [objects, nodes, cache],
      spoilsLab: true,
      open: herdStage,
    }),
    'apf-classify': kind({
      schema: classifyInput,
      server: (_, row) => ({ ...USUAL_SERVER, flags: writtenFlags.parse(row.input).flags }),
      narrow(row) {
        const { bypass, flowSchema, priorityLevel } = anyFields.safeParse(row.observed).data ?? {};
        const input = { ...anyFields.parse(row.input), headersOnly: true };
        return { ...row, input, observed: { bypass, flowSchema, priorityLevel } };
      },
      open(lab) {
        const flow = new RealFlow(lab);
        return { lanes: [(input) => flow.classify(input.objects, input)], close: () => flow.configure([]) };
      },
    }),
    'apf-validation': kind({
      schema: validationInput,
      open: (lab) => ({ lanes: [(input) => validate(lab, input)] }),
    }),
  }),
);

export function rerunOf(row: Row): Rerun {
  const plan = KINDS.get(row.kind);
  if (plan === undefined) throw new UnsupportedRow(`the lab runs only ${[...KINDS.keys()].join(', ')}`);
  return plan(row);
}
