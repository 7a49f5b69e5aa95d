// Reads a response piece by piece, so that it can be watched and stopped.

import { nextTurn, untilAborted } from './abort.ts';

/** @internal */
export interface Watcher {
  signal?: AbortSignal;
  /** Called while there is more to come. */
  onBytes?: (loaded: number, total: number | null) => void;
}

/** Copying this much into new memory takes a few milliseconds. */
const BYTES_PER_TURN = 2 ** 22;

/** Gives a function to await after handling some bytes, which keeps the task from growing long. */
function pacer(signal: AbortSignal | undefined): (bytes: number) => Promise<void> {
  let sinceTurn = 0;
  return async (bytes) => {
    sinceTurn += bytes;
    if (sinceTurn < BYTES_PER_TURN) return;
    sinceTurn = 0;
    await nextTurn(signal);
  };
}

/** @internal Copies the pieces into one new buffer, with no long task. */
export async function joinPieces(
  pieces: readonly Uint8Array[],
  signal?: AbortSignal,
): Promise<Uint8Array<ArrayBuffer>> {
  const joined = new Uint8Array(pieces.reduce((size, { length }) => size + length, 0));
  const pace = pacer(signal);
  let end = 0;
  for (const piece of pieces) {
    for (let start = 0; start < piece.length; start += BYTES_PER_TURN) {
      const part = piece.subarray(start, start + BYTES_PER_TURN);
      joined.set(part, end);
      end += part.length;
      await pace(part.length);
    }
  }
  return joined;
}

/** The length of a compressed body says nothing about the bytes that come out of it. */
function declaredSize({ headers }: Response): number {
  return headers.has('content-encoding') ? 0 : Number(headers.get('content-length'));
}

/** @internal */
export async function readResponse(
  response: Response,
  { signal, onBytes }: Watcher,
): Promise<Uint8Array<ArrayBuffer>> {
  if (!response.ok) throw new Error(`HTTP status ${response.status}`);
  if (response.bodyUsed) throw new Error('its body has already been read');
  const reader = (response.body ?? new Blob().stream()).getReader();
  const total = declaredSize(response);
  const pieces: Uint8Array[] = [];
  const pace = pacer(signal);
  try {
    for (let loaded = 0; ;) {
      // Another origin may hide that it compresses, and then the bytes outgrow their total.
      if (loaded !== total) onBytes?.(loaded, loaded < total ? total : null);
      const { done, value } = await untilAborted(reader.read(), signal);
      if (done) return await joinPieces(pieces, signal);
      pieces.push(value);
      loaded += value.length;
      // Pieces that have already arrived are read without a turn of the event loop.
      await pace(value.length);
    }
  } catch (error) {
    reader.cancel().catch(() => undefined);
    throw error;
  }
}
