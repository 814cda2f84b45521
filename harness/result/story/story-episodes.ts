/** Gathers like happenings that are close in time, so that a thousand requests make one line. */
import { SECOND, type Micros } from '../../../model/kernel/units.ts';
import type { Caller } from '../../../model/protocol.ts';
import { count, duration, figure, listed } from '../../../text/words.ts';

export interface Episode {
  readonly from: Micros;
  to: Micros;
  times: number;
  /** The sum and the largest of whatever its kind measures. */
  total: number;
  peak: number;
  readonly servers: Set<number>;
  /** How often each was concerned. */
  readonly resources: Map<string, number>;
  /** By the name of their group. */
  readonly replicas: Map<string, Set<number>>;
}

export interface EpisodeKind {
  /** After this much quiet, the same thing again is a new episode. */
  readonly gap: Micros;
  /** In a long story, `detail` goes first and `turn` last. */
  readonly weight: 'detail' | 'turn';
  /** The line, or nothing when it is too little to tell. */
  tell(episode: Episode): string | undefined;
}

export const detail = (gap: Micros, tell: EpisodeKind['tell']): EpisodeKind => ({
  gap,
  weight: 'detail',
  tell,
});
export const turn = (gap: Micros, tell: EpisodeKind['tell']): EpisodeKind => ({ gap, weight: 'turn', tell });

export interface Happening {
  readonly at: Micros;
  readonly amount?: number;
  readonly server?: number;
  readonly resource?: string;
  readonly by?: Pick<Caller, 'client' | 'replica'>;
}

export interface Chronicle {
  /** Happenings with the same key belong together, and the first one's `kind` tells them. */
  add(key: string, kind: EpisodeKind, happening: Happening): void;
  lines(most: number): { at: Micros; text: string }[];
}

export function startChronicle(): Chronicle {
  const all: { kind: EpisodeKind; episode: Episode }[] = [];
  const latest = new Map<string, Episode>();
  return {
    add(key, kind, { at, amount = 0, server, resource, by }) {
      let episode = latest.get(key);
      if (!episode || at - episode.to > kind.gap) {
        episode = {
          from: at,
          to: at,
          times: 0,
          total: 0,
          peak: 0,
          servers: new Set(),
          resources: new Map(),
          replicas: new Map(),
        };
        latest.set(key, episode);
        all.push({ kind, episode });
      }
      episode.to = at;
      episode.times++;
      episode.total += amount;
      episode.peak = Math.max(episode.peak, amount);
      if (server !== undefined) episode.servers.add(server);
      if (resource !== undefined) episode.resources.set(resource, (episode.resources.get(resource) ?? 0) + 1);
      if (by)
        episode.replicas.set(
          by.client,
          (episode.replicas.get(by.client) ?? new Set<number>()).add(by.replica),
        );
    },
    lines(most) {
      const lines = all.flatMap(({ kind, episode }) => {
        const text = kind.tell(episode);
        return text === undefined
          ? []
          : [{ at: episode.from, text, weight: kind.weight, times: episode.times }];
      });
      // At one moment, a turn of events is the cause and a detail is its effect.
      lines.sort(
        (one, other) => one.at - other.at || Number(other.weight === 'turn') - Number(one.weight === 'turn'),
      );
      if (lines.length <= most) return lines;
      const rank = ({ weight, times }: (typeof lines)[number]): number =>
        weight === 'turn' ? Number.MAX_SAFE_INTEGER : times;
      const kept = new Set(lines.toSorted((one, other) => rank(other) - rank(one)).slice(0, most - 1));
      const at = lines[lines.length - 1].at;
      return [
        ...lines.filter((line) => kept.has(line)),
        { at, text: `(${figure(lines.length - kept.size)} more happenings are left out)` },
      ];
    },
  };
}

/** "212 kubelets, 3 replicas of ci and kube-scheduler", the largest group first. */
export function who({ replicas }: Episode): string {
  const groups = [...replicas].sort(([, one], [, other]) => other.size - one.size);
  const name = ([client, { size }]: (typeof groups)[number]): string => {
    if (client === 'kubelet') return count(size, 'kubelet');
    return size === 1 ? client : `${figure(size)} replicas of ${client}`;
  };
  return listed(groups.map(name), 3, 'other clients');
}

/** The resource most concerned comes first, and then the short, familiar names. */
export function what({ resources }: Episode): string {
  const ranked = [...resources].sort(
    ([one, times], [other, otherTimes]) => otherTimes - times || one.length - other.length,
  );
  return listed(
    ranked.map(([name]) => name),
    3,
    'other resources',
  );
}

/** " over 12 s", or nothing for a moment. */
export function over({ from, to }: Episode): string {
  return to - from < SECOND ? '' : ` over ${length(to - from)}`;
}

export function length(time: Micros): string {
  return duration(time / SECOND);
}
