// Reads a model's files, and prepares it in the core of this thread.

import { nextTurn, untilAborted } from './abort.ts';
import { checked, core } from './boundary.ts';
import { CachedDownloads } from './cache.ts';
import { type ExternalData, readExternal } from './external.ts';
import { init } from './instance.ts';
import type { LoadProgress } from './load.ts';
import { LocalEngine } from './local-engine.ts';
import type { CoreFile } from './model-core.ts';
import { type ModelSource, readBytes, type Reading } from './source.ts';

/** @internal What to load. */
export interface LoadJob {
  source: ModelSource;
  /** Where to look for the files that `externalData` lacks. */
  origin: string | undefined;
  externalData: ExternalData;
  optimize: boolean;
  cache: boolean;
}

/** @internal How a caller follows a load, and stops it. */
export interface Oversight {
  signal?: AbortSignal;
  onProgress?: (progress: LoadProgress) => void;
}

/** @internal Reports the bytes of the model, or of the external `file`. */
export function reportBytes({ onProgress }: Oversight, file?: string) {
  return (loaded: number, total: number | null): void => {
    onProgress?.({ phase: 'download', loaded, total, ...(file !== undefined && { file }) });
  };
}

/** @internal */
export function asFile(bytes: Uint8Array): CoreFile {
  return {
    size: bytes.length,
    read(offset, address, size) {
      core().HEAPU8.set(bytes.subarray(offset, offset + size), address);
    },
  };
}

/** @internal */
export async function loadLocally(job: LoadJob, oversight: Oversight): Promise<LocalEngine> {
  const { signal, onProgress } = oversight;
  const cache = job.cache ? new CachedDownloads() : undefined;
  const open = async (read: (reading: Reading) => Promise<Uint8Array>, file?: string) => {
    const onBytes = reportBytes(oversight, file);
    const bytes = await read({ signal, cache, onBytes });
    onBytes(bytes.length, bytes.length);
    return asFile(bytes);
  };
  const opening = open((reading) => readBytes(job.source, reading));
  const [model] = await untilAborted(Promise.all([opening, init()]), signal);

  const others = new Map<string, CoreFile | undefined>();
  const openBeside = (location: string): CoreFile | undefined => {
    if (!others.has(location)) others.set(location, undefined);
    return others.get(location);
  };
  const prepare = async (): Promise<LocalEngine> => {
    onProgress?.({ phase: 'prepare', loaded: 0, total: 1 });
    // The core is about to hold the thread, so let the page show that first.
    if (onProgress) await nextTurn();
    signal?.throwIfAborted();
    return new LocalEngine(checked(core().loadModel(model, openBeside, job.optimize)));
  };
  const engine = await prepare().catch(async (error: unknown) => {
    if (others.size === 0) throw error;
    // The core cannot wait for a file, so it has named all that it needs, and given up early.
    for (const file of others.keys()) {
      const read = (reading: Reading) => readExternal(file, job.origin, job.externalData, reading);
      others.set(file, await open(read, file));
    }
    return prepare();
  });
  try {
    if (cache) await untilAborted(cache.keep(), signal);
    return engine;
  } catch (reason) {
    await engine.dispose();
    throw reason;
  }
}
