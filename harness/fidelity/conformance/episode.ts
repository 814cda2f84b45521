/** Plays an episode of any kind on the simulator, and holds it against what was recorded. */
import { differences, Unanswered, UnsupportedRow, type Difference } from './row.ts';

/** A kind of episode only translates: its steps into calls of a `ModelLab`, and what that sees into outcomes. */
export interface Episode<Step, Outcome> {
  take(step: Step): Outcome | Unanswered;
  /** A row's `observed`, once every step has been taken. By default, the outcomes. */
  observed?(outcomes: (Outcome | Unanswered)[]): unknown;
}

/** A step that the model cannot answer hides no difference in another, and is never a match. */
export function checkEpisode<Step, Outcome>(
  episode: Episode<Step, Outcome>,
  steps: readonly Step[],
  recorded: unknown,
): Difference[] {
  const outcomes = steps.map((step) => episode.take(step));
  const found = differences(recorded, episode.observed?.(outcomes) ?? outcomes).filter(
    ({ observed }) => !(observed instanceof Unanswered),
  );
  const unanswered = outcomes.flatMap((outcome, index) =>
    outcome instanceof Unanswered ? [`steps[${index}]: ${outcome.reason}`] : [],
  );
  if (found.length > 0 || unanswered.length === 0) return found;
  const matching = `${steps.length - unanswered.length} of ${steps.length} steps match`;
  throw new UnsupportedRow([...unanswered, matching].join('; '));
}
