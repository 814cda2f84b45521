/** Everything that the module of a fault declares. Nothing outside the module knows the fault by name. */
import type { Micros } from '../kernel/units.ts';
import type { Load, Outage } from '../observations.ts';
import type { Setup } from '../setup.ts';
import type { World } from '../world.ts';
import type { Conditions } from './conditions.ts';
import type { Fields, ValuesOf } from './fields.ts';
import type { Targets } from './targets.ts';

/** The choices for fields that are no amounts. A value shrinks toward the first. */
export type Aim<Values = Record<string, unknown>> = {
  readonly [Name in keyof Values]?: readonly Values[Name][];
};

export interface FaultKind<Type extends string, Own extends Fields, Progress = never> {
  readonly type: Type;
  readonly fields: Own;
  /** For the manual: what it does, and what it excuses if it has an `outage`. */
  readonly manual: { readonly does: string; readonly excuses?: string };
  /** One line in the imperative, with no full stop. */
  describe(command: ValuesOf<Own>): string;
  /** What is wrong with a command in a file, beyond what its fields can tell. */
  mistake?(command: ValuesOf<Own>, setup: Setup): { field: keyof Own; message: string } | undefined;

  /** At its usual amounts: whether every cluster meets it, or only one with bad luck. */
  readonly likelihood: 'routine' | 'unlucky';
  /** Whether its aim, like an amount past the usual one, makes it a step less likely. */
  isUnusual?(command: ValuesOf<Own>): boolean;
  /** Lower ends for the ranges of its amounts, where this cluster cannot reach the declared ones. */
  most?(command: ValuesOf<Own>, setup: Setup): Partial<ValuesOf<Own>>;
  /** How likely the search is to open an episode with it, and to send it into one that is under way. */
  readonly weight: { readonly opens: number; readonly follows?: number };
  /** By default every choice of each field that is not optional. */
  aims?(targets: Targets): Aim<ValuesOf<Own>>[];
  /** The commands that tell most while it lasts. The search aims them at the same resource or store. */
  readonly metBy?: readonly string[];
  /** Its client meets it only when it has to come back, so the search ends that client's watches. */
  readonly needsReturn?: true;

  /** What holds for as long as it lasts. */
  impose?(conditions: Conditions, command: ValuesOf<Own>, setup: Setup): void;
  /** What it does as it starts. */
  start?(world: World, command: ValuesOf<Own>): void;
  /** Asked once it has started. By default its `seconds`, or an instant. */
  lasts?(world: World, command: ValuesOf<Own>): Micros;
  /** For a fault whose end has to be seen. `isOver` is asked once a second. */
  readonly unfolds?: {
    begin(world: World, command: ValuesOf<Own>): Progress;
    isOver(world: World, command: ValuesOf<Own>, progress: Progress): boolean;
  };

  /** Exactly what it breaks. Without this it excuses nothing. */
  outage?(command: ValuesOf<Own>): Outage;
  /** The requests that it adds. */
  load?(command: ValuesOf<Own>): Load;
}
