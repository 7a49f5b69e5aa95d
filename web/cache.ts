// Keeps downloads in Cache Storage. It may be missing, forbidden or full, which only costs a download.

import { readResponse, type Watcher } from './download.ts';

const CACHE_NAME = 'lanewise';

async function withCache<Outcome>(
  use: (cache: Cache) => Promise<Outcome>,
): Promise<Outcome | undefined> {
  try {
    return await use(await caches.open(CACHE_NAME));
  } catch {
    return undefined;
  }
}

/** @internal The downloads of one model. */
export class CachedDownloads {
  readonly #fresh = new Map<string, Uint8Array<ArrayBuffer>>();

  async read(url: string, watcher: Watcher): Promise<Uint8Array> {
    const kept = await withCache(async (cache) => {
      const response = await cache.match(url);
      return response && readResponse(response, watcher);
    });
    if (kept) return kept;
    const bytes = await readResponse(await fetch(url, { signal: watcher.signal }), watcher);
    this.#fresh.set(url, bytes);
    return bytes;
  }

  /**
   * Stores what was downloaded. Call it once the model has loaded: only that shows a file to be
   * whole, and not a login page or a body that was quietly cut short.
   */
  async keep(): Promise<void> {
    for (const [url, bytes] of this.#fresh) {
      const headers = { 'content-length': String(bytes.length) };
      await withCache((cache) => cache.put(url, new Response(bytes, { headers })));
    }
  }
}
