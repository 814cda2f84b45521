/** One thing that is wrong with what the user gave us. Lines and columns count from 1. */
export interface Problem {
  readonly file?: string;
  readonly line?: number;
  readonly column?: number;
  readonly message: string;
}

/** Bad input, a missing program or a dead worker: the command line prints it without a stack trace, and exits with 2. */
export class InputError extends Error {
  override readonly name = 'InputError';
  readonly problems: readonly Problem[];

  constructor(problems: string | readonly Problem[]) {
    const listed = typeof problems === 'string' ? [{ message: problems }] : problems;
    super(listed.map(describeProblem).join('\n'));
    this.problems = listed;
  }
}

export function describeProblem({ file, line, column, message }: Problem): string {
  const place = [file === '' ? '""' : file, line, line && column]
    .filter((part) => part !== undefined)
    .join(':');
  return place === '' ? message : `${place}: ${message}`;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
