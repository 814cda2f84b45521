import { zipSync } from 'fflate';
import { packTar } from 'modern-tar';

type Members = Record<string, string | Uint8Array>;
const bytesOf = (members: Members) =>
  Object.entries(members).map(([name, content]) => [name, Buffer.from(content)] as const);

export const zipOf = (members: Members, level: 0 | 6 = 6) =>
  Buffer.from(zipSync(Object.fromEntries(bytesOf(members)), { level, mtime: '2026-01-05' }));

export const tarOf = async (members: Members) =>
  Buffer.from(
    await packTar(
      bytesOf(members).map(([name, body]) => ({
        header: { name, size: body.length, mtime: new Date(0) },
        body,
      })),
    ),
  );
