import { UNSET } from '../../../model/protocol.ts';

/** The options in the query of a list or a watch. */
export interface ReadOptions {
  resourceVersion: number;
  limit: number;
  /** A page after the first. */
  continues: boolean;
  fieldSelector: string;
  labelSelector: string;
  sendInitialEvents: boolean;
  timeoutSeconds: number;
  /** The client's own, as a duration. */
  timeout: string;
}

/** By hand, because `URLSearchParams` costs as much as parsing the whole event. */
export function readOptionsOf(uri: string): ReadOptions {
  const options: ReadOptions = {
    resourceVersion: UNSET,
    limit: 0,
    continues: false,
    fieldSelector: '',
    labelSelector: '',
    sendInitialEvents: false,
    timeoutSeconds: 0,
    timeout: '',
  };
  for (let from = uri.indexOf('?') + 1, end; from > 0; from = end + 1) {
    end = uri.indexOf('&', from);
    const to = end === -1 ? uri.length : end;
    const equals = uri.indexOf('=', from);
    if (equals !== -1 && equals < to - 1)
      setOption(options, uri.slice(from, equals), uri.slice(equals + 1, to));
  }
  return options;
}

function setOption(options: ReadOptions, name: string, value: string): void {
  switch (name) {
    case 'resourceVersion':
      options.resourceVersion = Number(value) >= 0 ? Number(value) : UNSET;
      break;
    case 'limit':
    case 'timeoutSeconds':
      options[name] = Math.max(0, Number(value) | 0);
      break;
    case 'timeout':
      options.timeout = value;
      break;
    case 'continue':
      options.continues = true;
      break;
    case 'fieldSelector':
    case 'labelSelector':
      options[name] = decoded(value);
      break;
    case 'sendInitialEvents':
      options.sendInitialEvents = value !== '0' && value.toLowerCase() !== 'false';
  }
}

function decoded(value: string): string {
  try {
    return decodeURIComponent(value.replaceAll('+', ' '));
  } catch {
    return value;
  }
}
