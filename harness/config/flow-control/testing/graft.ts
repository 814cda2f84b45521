/** The value with one part of it, chosen by `path`, replaced. */
export function graft(value: unknown, [step, ...rest]: number[], scion: unknown): unknown {
  if (step === undefined || typeof value !== 'object' || value === null) return scion;
  const entries = Object.entries(value);
  const grafted = entries.map(([key, item], at) => [
    key,
    at === step % entries.length ? graft(item, rest, scion) : item,
  ]);
  return Array.isArray(value) ? grafted.map(([, item]) => item) : Object.fromEntries(grafted);
}
