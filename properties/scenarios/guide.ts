/**
 * The random search learns from its runs, but only within a series. Each series depends on the seed and its
 * number alone, so workers and shards can take any of them.
 */
import { kindOf, type Command, type CommandType } from '../../model/commands.ts';
import { fraction, mix, randomStream } from '../../model/kernel/random.ts';
import type { Setup } from '../../model/setup.ts';
import type { Finding } from '../property.ts';
import { amountsOf, commandArbitraries, commandAt } from './commands.ts';
import { draw, randomTrials, type Trial } from './trials.ts';
import { variations } from './variations.ts';

export const SERIES_LENGTH = 25;

/** How many blind draws a new scenario is chosen from. */
const DRAWS = 32;
const MARKS = ['max', 'max', 'usual', 'drawn'] as const;
/** What a situation that no run had reached is worth, where using up a whole budget is worth 1. */
const NEW_SITUATION = 0.25;

export interface Guide {
  next(): Trial;
  /** Has one finding for each property, always in the same order. */
  learn(trial: Trial, findings: readonly Finding[]): void;
}

interface Lead {
  readonly trial: Trial;
  /** By property: how much of its budget the run used. */
  readonly closeness: readonly number[];
  readonly isNovel: boolean;
  varied: number;
}

/** The seconds in which a fault has begun to tell, and nothing has yet reacted to it. */
const FIRST_MOMENTS = 2;

/** Each kind of command, each way to aim it, and each fault that is met by what tells against it: at once, soon or late. */
function traitsOf(commands: readonly Command[]): string[] {
  const traits = commands.flatMap((command, place) => {
    if (command.type === 'wait') return [];
    const kind = kindOf(command);
    const amounts = amountsOf(kind).map(([name]) => name);
    const aim = Object.entries(command).filter(([name]) => !amounts.includes(name));
    let waited = 0;
    const meetings = commands.slice(place + 1).flatMap((later) => {
      if (later.type === 'wait') waited += later.seconds;
      const when = waited === 0 ? 'at once' : waited <= FIRST_MOMENTS ? 'soon' : 'late';
      return kind.metBy?.includes(later.type)
        ? `${Object.keys(command).join()} ${command.type} ${later.type} ${when}`
        : [];
    });
    return [command.type, aim.join(), ...meetings];
  });
  return [...new Set(traits)];
}

/** A strong fault shows most that a weak one would, and costs no more unless it is a stream of requests. But it excuses more. */
function atMark(mark: (typeof MARKS)[number], command: Command, setup: Setup): Command {
  const kind = kindOf(command);
  if (
    mark === 'drawn' ||
    command.type === 'wait' ||
    amountsOf(kind).some(([, { limit }]) => limit === 'rate')
  )
    return command;
  // A burst that is spread over more time is weaker.
  const length = kind.load && 'seconds' in command && { seconds: command.seconds };
  return { ...commandAt(mark, kind, command, setup), ...length };
}

export function guides(
  setup: Setup,
  allowed: readonly CommandType[],
  seed: number,
): (series: number) => Guide {
  const blind = randomTrials(setup, allowed, seed);
  const arbitraries = commandArbitraries(setup, allowed);

  return (series) => {
    const random = randomStream(seed, 'guide', series);
    const leads: Lead[] = [];
    const situations = new Set<string>();
    const violated = new Set<number>();
    const tried = new Map<string, number>();
    let made = 0;

    /** What every run uses of a budget says nothing, so it is measured from the least that any used. */
    function promiseOf({ closeness, isNovel }: Lead): number {
      const gains = closeness.map((used, property) => {
        const least = Math.min(...leads.map((lead) => lead.closeness[property]));
        return violated.has(property) || least >= 1 ? 0 : (Math.min(used, 1) - least) / (1 - least);
      });
      return Math.max(isNovel ? NEW_SITUATION : 0, ...gains);
    }

    /** Of a few draws, the one with the most that the series has seldom tried. */
    function unexplored(): Trial {
      const novelty = ({ commands }: Trial): number =>
        traitsOf(commands).reduce((sum, trait) => sum + 1 / (1 + (tried.get(trait) ?? 0)) ** 2, 0);
      const first = (series * SERIES_LENGTH + made) * DRAWS;
      const drawn = Array.from({ length: DRAWS }, (_, index) => blind(first + index));
      const novelties = drawn.map(novelty);
      const trial = drawn[novelties.indexOf(Math.max(...novelties))];
      const commands = trial.commands.map((command) =>
        atMark(MARKS[Math.floor(fraction(random) * MARKS.length)], command, setup),
      );
      return { ...trial, commands };
    }

    function choose(): Trial {
      const worth = (lead: Lead): number => promiseOf(lead) / (1 + lead.varied);
      const parent = leads
        .filter((lead) => worth(lead) > 0)
        .sort((one, other) => worth(other) - worth(one))
        .at(0);
      // The closer the best run came, the likelier the next is to build on it.
      if (parent === undefined || fraction(random) > Math.min(0.5, worth(parent))) return unexplored();
      parent.varied++;
      const { state } = random;
      const commands = draw(variations(parent.trial.commands, arbitraries, setup), state);
      return { seed: mix(state, made) >>> 1, fleet: parent.trial.fleet, commands };
    }

    return {
      next() {
        made++;
        const trial = choose();
        for (const trait of traitsOf(trial.commands)) tried.set(trait, (tried.get(trait) ?? 0) + 1);
        return trial;
      },
      learn(trial, findings) {
        const known = situations.size;
        findings.forEach(({ reached = [], violations }, property) => {
          for (const situation of reached) situations.add(`${property} ${situation}`);
          if (violations.length > 0) violated.add(property);
        });
        const closeness = findings.map((finding) => finding.closeness ?? finding.budgetUsed ?? 0);
        leads.push({ trial, closeness, isNovel: situations.size > known, varied: 0 });
      },
    };
  };
}
