import type { Problem } from '../../io/input-error.ts';

/** An error is what a real component would refuse. A warning it would accept, to harm or to no effect. */
export interface Finding {
  readonly severity: 'error' | 'warning';
  readonly file: string;
  readonly line: number;
  readonly message: string;
}

export function findingsOf(severity: Finding['severity'], problems: readonly Problem[]): Finding[] {
  return problems.map(({ file = '', line = 1, message }) => ({ severity, file, line, message }));
}
