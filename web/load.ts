import { checkSignal, onAbort } from './abort.ts';
import { invalidArgument, show, tagOf } from './errors.ts';
import { type ExternalData, originOf } from './external.ts';
import { loadLocally } from './local-load.ts';
import { Model } from './model.ts';
import type { ModelSource } from './source.ts';
import { loadInWorker } from './worker/engine.ts';

export interface LoadProgress {
  /** `download` counts the bytes of one file. `prepare` goes from 0 to 1. */
  phase: 'download' | 'prepare';
  loaded: number;
  /** Null while the size is not known. */
  total: number | null;
  /** The name of the external data that is being read, if it is not the model itself. */
  file?: string;
}

export interface LoadOptions {
  signal?: AbortSignal;
  onProgress?: (progress: LoadProgress) => void;
  /** Keeps downloads in Cache Storage, and looks there first. */
  cache?: boolean;
  /** Loads and runs the model off the calling thread. */
  worker?: boolean;
  /** False turns off the passes that fold and fuse nodes, to check a result against. */
  optimize?: boolean;
  /** Files of weights, by the names that the model gives them. Others are sought beside it. */
  externalData?: ExternalData;
}

const OPTION_TYPES = {
  onProgress: 'function',
  cache: 'boolean',
  worker: 'boolean',
  optimize: 'boolean',
} as const;

function checkOptions(options: LoadOptions): void {
  for (const [name, type] of Object.entries(OPTION_TYPES)) {
    const value = options[name as keyof LoadOptions];
    if (value !== undefined && typeof value !== type) {
      invalidArgument(`${name}: expected a ${type}, got ${show(value)}`);
    }
  }
  const { externalData = {} } = options;
  if (tagOf(externalData) !== 'Object') {
    invalidArgument(`externalData: expected an object keyed by name, got ${show(externalData)}`);
  }
}

/** Loads an ONNX or TFLite model. The format is told from the bytes. */
export async function loadModel(source: ModelSource, options: LoadOptions = {}): Promise<Model> {
  checkOptions(options);
  const { signal, onProgress, worker, cache = false, optimize = true, externalData = {} } = options;
  checkSignal(signal);

  // Whatever ends the load, be it an abort or a callback that throws, also ends its downloads.
  const ending = new AbortController();
  const unwatch = onAbort(signal, () => {
    ending.abort(signal?.reason);
  });
  const report = (progress: LoadProgress): void => {
    try {
      if (!ending.signal.aborted) onProgress?.(progress);
    } catch (error) {
      ending.abort(error);
    }
  };
  try {
    const engine = await (worker ? loadInWorker : loadLocally)(
      { source, origin: originOf(source), externalData, optimize, cache },
      { signal: ending.signal, onProgress: onProgress && report },
    );
    report({ phase: 'prepare', loaded: 1, total: 1 });
    if (ending.signal.aborted) await engine.dispose();
    ending.signal.throwIfAborted();
    return new Model(engine);
  } finally {
    unwatch();
    ending.abort();
  }
}
