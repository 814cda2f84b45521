/** Harm that stock components do with their default settings. docs/evidence/upstream-faults.md has a section for each. */
import type { Setup } from '../../model/setup.ts';
import type { Sign } from '../../properties/signs.ts';

interface Symptoms {
  readonly property: string;
  readonly setup: Setup;
  readonly signs: readonly Sign[];
  /** The offender is one of the user's own clients. */
  readonly isUsers: boolean;
}

export interface UpstreamFault {
  readonly name: string;
  readonly wayOut: string;
  shows(symptoms: Symptoms): boolean;
}

export const UPSTREAM_FAULTS: readonly UpstreamFault[] = [];
