import type { CachedDownloads } from './cache.ts';
import { readResponse, type Watcher } from './download.ts';
import { invalidArgument, LanewiseError, show, tagOf } from './errors.ts';
import { fileHost } from './host.ts';

/** A URL, a file path in Node, or the bytes in any of the platform's forms. */
export type ModelSource = string | URL | ArrayBufferLike | ArrayBufferView | Blob | Response;

/** @internal */
export interface Reading extends Watcher {
  cache?: CachedDownloads;
}

/** @internal The path or URL that a source is, if it is one. */
export function locationOf(source: ModelSource): string | undefined {
  return ['String', 'URL'].includes(tagOf(source))
    ? (source as string | URL).toString()
    : undefined;
}

async function readLocation(location: string, reading: Reading): Promise<Uint8Array> {
  const { signal, cache } = reading;
  const files = fileHost(location)?.getBuiltinModule('node:fs/promises');
  if (!files && cache) return cache.read(location, reading);
  if (!files) return readResponse(await fetch(location, { signal }), reading);
  return files.readFile(location.startsWith('file:') ? new URL(location) : location, { signal });
}

/** @internal Turns a failure to read into `LOAD_FAILED`. */
export async function explained(
  what: string,
  bytes: Promise<Uint8Array>,
  signal?: AbortSignal,
): Promise<Uint8Array> {
  try {
    return await bytes;
  } catch (cause) {
    signal?.throwIfAborted();
    const reason = (cause as Error).message;
    throw new LanewiseError('LOAD_FAILED', `could not load ${what}: ${reason}`, { cause });
  }
}

/** @internal */
export async function readBytes(source: ModelSource, reading: Reading = {}): Promise<Uint8Array> {
  const { signal } = reading;
  const location = locationOf(source);
  if (location !== undefined) return explained(location, readLocation(location, reading), signal);
  if (ArrayBuffer.isView(source)) {
    return new Uint8Array(source.buffer, source.byteOffset, source.byteLength);
  }
  switch (tagOf(source)) {
    case 'ArrayBuffer':
    case 'SharedArrayBuffer':
      return new Uint8Array(source as ArrayBufferLike);
    case 'Blob':
    case 'File': {
      const headers = { 'content-length': String((source as Blob).size) };
      const response = new Response(source as Blob, { headers });
      return explained('the blob', readResponse(response, reading), signal);
    }
    case 'Response': {
      const response = source as Response;
      return explained(response.url || 'the response', readResponse(response, reading), signal);
    }
    default:
      return invalidArgument(
        `expected a URL, a path, bytes, a Blob or a Response, got ${show(source)}`,
      );
  }
}
