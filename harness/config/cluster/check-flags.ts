import type { Fault } from '../../io/validate.ts';
import { partOf, type InputDocument, type Path } from '../../io/yaml.ts';
import { pathToFlag } from './flags/normalize.ts';
import type { FlagProblem } from './flags/reader.ts';
import type { Outline } from './outline.ts';

/** What the real components would refuse, at the places where `written` has it. */
export function flagFaults(
  { server, stores: [core, ...others] }: Outline,
  written: InputDocument,
  inScenario = false,
): Fault[] {
  const placed = (path: Path, problems: readonly FlagProblem[]): Fault[] =>
    problems
      .filter(({ understood, harmless }) => !understood && !(inScenario && harmless))
      .map(({ flag, message }) => {
        const [step = flag] = pathToFlag(partOf(written, path).value, flag);
        // An index in a list does not say which flag it is.
        return {
          path: [...path, step],
          message: typeof step === 'number' ? `--${flag}: ${message}` : message,
        };
      });
  const isOwn = ({ flag, message }: FlagProblem): boolean =>
    !core.problems.some((inherited) => inherited.flag === flag && inherited.message === message);
  return [
    ...placed(['apiServers', 'flags'], server.problems),
    ...placed(['etcd', 'flags'], core.problems),
    ...others.flatMap(({ name, problems }) =>
      placed(['etcd', 'overrides', name, 'flags'], problems.filter(isOwn)),
    ),
  ];
}
