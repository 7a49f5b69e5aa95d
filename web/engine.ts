// What a `Model` hands its work to: the core of this thread, or that of the worker.

import type { Batch, Tensors } from './batch.ts';
import type { StepProfile } from './model.ts';
import type { Feeds, Result, Signature } from './signature.ts';

/** @internal */
export interface Entry {
  index: number;
  name: string;
  signature: Signature;
}

/** @internal What is known of a model once it is loaded, as plain data. */
export interface Outline {
  /** One for each signature. The first is the default. */
  entries: [Entry, ...Entry[]];
  hasState: boolean;
}

/** @internal */
export type Shapes = Record<string, (number | null)[] | null>;

/**
 * @internal Calls take turns in the order they are made, each on its arguments as they were then.
 * `index` is that of an entry.
 */
export interface Engine {
  readonly outline: Outline;
  run(index: number, feeds: Feeds, signal?: AbortSignal): Promise<Record<string, Result>>;
  runBatch(index: number, batch: Batch, signal?: AbortSignal): Promise<Tensors[] | string>;
  profile(index: number, feeds: Feeds, signal?: AbortSignal): Promise<StepProfile[]>;
  inferShapes(index: number, shapes: readonly (readonly number[])[]): Promise<Shapes>;
  reset(): Promise<void>;
  /** The last call. It never fails. */
  dispose(): Promise<void>;
}

/** @internal */
export function entryAt({ entries }: Outline, index: number): Entry {
  return entries[index] ?? entries[0];
}
