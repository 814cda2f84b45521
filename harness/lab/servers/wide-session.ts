import http2 from 'node:http2';
import { MIB } from '../../../model/kernel/units.ts';

const STREAM_WINDOW = 4 * MIB;
const CONNECTION_WINDOW = 1024 * MIB;

/** With the windows of a Go client. Node's are 64 KiB, so that a large list waits for hundreds of round trips. */
export function connectWide(
  url: string,
  options: http2.SecureClientSessionOptions,
): http2.ClientHttp2Session {
  return http2.connect(url, { ...options, settings: { initialWindowSize: STREAM_WINDOW } }, (session) => {
    if (!session.destroyed) session.setLocalWindowSize(CONNECTION_WINDOW);
  });
}
