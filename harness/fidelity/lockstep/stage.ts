/** A real server made ready for rows that begin alike. */
export interface Stage<Input> {
  /** Each runs one row at a time and gives what it observed. They may run side by side. */
  readonly lanes: readonly ((input: Input) => Promise<unknown>)[];
  close?(): Promise<void>;
}
