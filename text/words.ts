/** Numbers and lists as a story spells them, the same in every locale. */

function decimalsOf(value: number): number {
  return Math.abs(value) < 1 ? 3 : Math.abs(value) < 100 ? 1 : 0;
}

/** By decimals. Making a format takes a hundred times as long as using it. */
const FORMATS: Intl.NumberFormat[] = [];

export function figure(value: number): string {
  const decimals = decimalsOf(value);
  return (FORMATS[decimals] ??= new Intl.NumberFormat('en-US', { maximumFractionDigits: decimals })).format(
    value,
  );
}

/** Rounded up, so that what has only just passed its budget does not read as equal to it. */
export function figureOver(value: number): string {
  const scale = 10 ** decimalsOf(value);
  return figure(value === 0 ? 0 : Math.ceil(value * scale - 1e-9) / scale);
}

export function count(value: number, noun: string, plural = `${noun}s`): string {
  const shown = figure(value);
  return `${shown} ${shown === '1' ? noun : plural}`;
}

export function duration(seconds: number): string {
  if (seconds > 0 && seconds < 0.9995) return `${Math.max(1, Math.round(seconds * 1000))} ms`;
  if (seconds < 119.5) return `${figure(seconds < 10 ? seconds : Math.round(seconds))} s`;
  if (seconds >= 2 * 3600) return `${figure(seconds / 3600)} h`;
  const whole = Math.round(seconds);
  return `${Math.floor(whole / 60)} min${whole % 60 === 0 ? '' : ` ${whole % 60} s`}`;
}

/** "a, b and c", or "a, b and 3 more" when there are over `most`. */
export function listed(items: readonly string[], most = 4, others = 'more'): string {
  const shown =
    items.length > most ? [...items.slice(0, most - 1), `${items.length - most + 1} ${others}`] : items;
  return shown.length < 2 ? shown.join('') : `${shown.slice(0, -1).join(', ')} and ${shown.at(-1)}`;
}

export function size(bytes: number): string {
  return bytes >= 2 ** 30 ? `${figure(bytes / 2 ** 30)} GiB` : `${figure(bytes / 2 ** 20)} MiB`;
}
