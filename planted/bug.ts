import type { CommandType } from '../model/commands.ts';
import type { ClusterName } from './clusters.ts';

/** A protective mechanism, removed or bent by an edit that only the tests' copy of the model gets. */
export interface Bug {
  readonly name: string;
  readonly mechanism: string;
  /** The property that promises what the mechanism protects. No other may count as catching it. */
  readonly property: string;
  /** Which of that property's checks, where it has several. */
  readonly check?: string;
  /** By default the example as it stands. */
  readonly cluster?: ClusterName;
  /** The search's fixed scenarios that open with this are played first. It only saves time. */
  readonly tryFirst?: CommandType;
  /** Under `model/`. It holds `replace` exactly once. */
  readonly file: string;
  readonly replace: string;
  readonly with: string;
}
