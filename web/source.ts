import { invalidArgument, LanewiseError, show, tagOf } from './errors.ts';

/** A URL, a file path in Node, or the bytes in any of the platform's forms. */
export type ModelSource = string | URL | ArrayBufferLike | ArrayBufferView | Blob | Response;

/**
 * @internal The process, if `location` is a file on a host that has them. Asking it for modules
 * leaves bundlers no import.
 */
export function fileHost(location: string): NodeJS.Process | undefined {
  const { process } = globalThis as { process?: Partial<NodeJS.Process> };
  const isFile = process?.getBuiltinModule && !/^(https?|data|blob):/i.test(location);
  return isFile ? (process as NodeJS.Process) : undefined;
}

async function readResponse(response: Response): Promise<Uint8Array> {
  if (!response.ok) throw new Error(`HTTP status ${response.status}`);
  return new Uint8Array(await response.arrayBuffer());
}

async function readLocation(location: string, signal?: AbortSignal): Promise<Uint8Array> {
  const files = fileHost(location)?.getBuiltinModule('node:fs/promises');
  if (!files) return readResponse(await fetch(location, { signal }));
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
export async function readBytes(source: ModelSource, signal?: AbortSignal): Promise<Uint8Array> {
  if (ArrayBuffer.isView(source)) {
    return new Uint8Array(source.buffer, source.byteOffset, source.byteLength);
  }
  switch (tagOf(source)) {
    case 'String':
    case 'URL': {
      const location = (source as string | URL).toString();
      return explained(location, readLocation(location, signal), signal);
    }
    case 'ArrayBuffer':
    case 'SharedArrayBuffer':
      return new Uint8Array(source as ArrayBufferLike);
    case 'Blob':
    case 'File':
      return explained('the blob', readResponse(new Response(source as Blob)), signal);
    case 'Response': {
      const response = source as Response;
      return explained(response.url || 'the response', readResponse(response), signal);
    }
    default:
      return invalidArgument(
        `expected a URL, a path, bytes, a Blob or a Response, got ${show(source)}`,
      );
  }
}
