import type { Micros } from '../../../../model/kernel/units.ts';
import { parseDuration, parseNumber, parseQuantity } from '../../../io/quantities.ts';
import { quote } from '../../../io/suggest.ts';
import { parseGoBoolean, parseGoInteger } from './go-values.ts';
import type { Flags } from './normalize.ts';

/** A reason for which the real component would not start. */
export interface FlagProblem {
  readonly flag: string;
  readonly message: string;
  /** What was meant is clear, so a cluster file may say it. */
  readonly understood?: boolean;
  /** The model runs as it would without the setting, so a saved scenario may have it. */
  readonly harmless?: boolean;
}

/** Reads typed values, and notes those that the component would refuse. */
export class FlagReader {
  readonly problems: FlagProblem[] = [];
  private readonly flags: Flags;

  constructor(flags: Flags) {
    this.flags = flags;
  }

  refuse(flag: string, message: string): void {
    this.problems.push({ flag, message });
  }

  names(): string[] {
    return Object.keys(this.flags);
  }

  text(flag: string): string | undefined {
    return Object.hasOwn(this.flags, flag) ? this.flags[flag] : undefined;
  }

  list(flag: string): string[] {
    const text = this.text(flag);
    return text ? text.split(',') : [];
  }

  boolean(flag: string, byDefault: boolean): boolean {
    return this.read(flag, parseGoBoolean, 'true or false') ?? byDefault;
  }

  integer(flag: string, byDefault: number, unit: string): number {
    return this.read(flag, parseGoInteger, `a plain whole number of ${unit}`) ?? byDefault;
  }

  /** Also reads `8Gi`, which the component does not. */
  bytes(flag: string, byDefault: number): number {
    const text = this.text(flag) ?? '';
    const meant = /[A-Za-z](?<!m)$/.test(text) ? Math.round(parseQuantity(text) ?? NaN) : NaN;
    if (!(meant > 0 && Number.isSafeInteger(meant))) return this.integer(flag, byDefault, 'bytes');
    const message = `takes a plain whole number of bytes; write ${meant} for ${quote(text)}`;
    this.problems.push({ flag, message, understood: true });
    return meant;
  }

  duration(flag: string, byDefault: Micros): Micros {
    return this.read(flag, parseDuration, 'a duration with a unit, such as 30s or 5m') ?? byDefault;
  }

  /** From 0 to `most`. It is 0 by default, and in place of a value that is refused. */
  fraction(flag: string, most: number): number {
    const text = this.text(flag) ?? '0';
    const value = parseNumber(text) ?? NaN;
    if (value >= 0 && value <= most) return value;
    this.problems.push({
      flag,
      message: `expected a number from 0 to ${most}, found ${quote(text)}`,
      harmless: true,
    });
    return 0;
  }

  unsigned(flag: string, byDefault: number, unit: string): number {
    const value = this.integer(flag, byDefault, unit);
    if (value < 0) this.refuse(flag, 'must not be negative');
    return value;
  }

  private read<Value>(
    flag: string,
    parse: (text: string) => Value | undefined,
    expected: string,
  ): Value | undefined {
    const text = this.text(flag);
    if (text === undefined) return undefined;
    const value = parse(text);
    if (value === undefined) this.refuse(flag, `expected ${expected}, found ${quote(text)}`);
    return value;
  }
}
