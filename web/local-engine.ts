import { nextTurn, SLICE_MILLISECONDS, untilAborted } from './abort.ts';
import { type Batch, type Callable, runBatch, type Tensors } from './batch.ts';
import { checked, core, passArguments } from './boundary.ts';
import type { Handle } from './core.ts';
import { type Engine, entryAt, type Outline, type Shapes } from './engine.ts';
import type { CoreSignature } from './model-core.ts';
import type { StepProfile } from './model.ts';
import {
  byOutput,
  collectResults,
  describeSignature,
  type Feeds,
  holdFeeds,
  type Result,
} from './signature.ts';

function describeOrRelease(model: Handle): CoreSignature[] {
  try {
    return checked(core().describeSignatures(model));
  } catch (error) {
    core().releaseModel(model);
    throw error;
  }
}

/** @internal A model in the core of this thread. */
export class LocalEngine implements Engine {
  readonly outline: Outline;
  readonly #handle: Handle;
  /** Settles when the last call that is under way has ended. */
  #queue: Promise<unknown> = Promise.resolve();

  /** Takes the model over, even if it throws. */
  constructor(handle: Handle) {
    this.#handle = handle;
    const descriptions = describeOrRelease(handle);
    const entries = descriptions.map((described, index) => ({
      index,
      name: described.name,
      signature: describeSignature(described),
    })) as Outline['entries'];
    this.outline = { entries, hasState: descriptions.some(({ hasState }) => hasState) };
  }

  run(index: number, feeds: Feeds, signal?: AbortSignal): Promise<Record<string, Result>> {
    return this.#compute(entryAt(this.outline, index), feeds, signal);
  }

  runBatch(index: number, batch: Batch, signal?: AbortSignal): Promise<Tensors[] | string> {
    return runBatch(
      this.#handle,
      entryAt(this.outline, index),
      batch,
      (callable, feeds) => this.#compute(callable, feeds, signal) as Promise<Tensors>,
    );
  }

  profile(index: number, feeds: Feeds, signal?: AbortSignal): Promise<StepProfile[]> {
    const collect = () => checked(core().lastProfile(this.#handle));
    return this.#execute(entryAt(this.outline, index), feeds, signal, true, collect);
  }

  inferShapes(index: number, shapes: readonly (readonly number[])[]): Promise<Shapes> {
    const { signature } = entryAt(this.outline, index);
    return this.#enqueue(() => {
      passArguments([shapes.length, ...shapes.flatMap((shape) => [shape.length, ...shape])]);
      return byOutput(signature, checked(core().inferShapes(this.#handle, index)));
    });
  }

  reset(): Promise<void> {
    return this.#enqueue(() => {
      core().resetModel(this.#handle);
    });
  }

  dispose(): Promise<void> {
    return this.#enqueue(() => {
      core().releaseModel(this.#handle);
    });
  }

  #enqueue<Outcome>(task: () => Outcome | Promise<Outcome>): Promise<Outcome> {
    const outcome = this.#queue.then(task);
    // The queue must not keep a result alive, nor pass a failure on.
    const ignore = (): void => undefined;
    this.#queue = outcome.then(ignore, ignore);
    return outcome;
  }

  #compute(callable: Callable, feeds: Feeds, signal?: AbortSignal) {
    const collect = () => collectResults(this.#handle, callable.signature);
    return this.#execute(callable, feeds, signal, false, collect);
  }

  async #execute<Outcome>(
    { index, signature }: Callable,
    feeds: Feeds,
    signal: AbortSignal | undefined,
    profiling: boolean,
    collect: () => Outcome,
  ): Promise<Outcome> {
    const held = holdFeeds(signature, feeds);
    const turn = this.#queue;
    const outcome = this.#enqueue(async () => {
      try {
        signal?.throwIfAborted();
        passArguments(held.numbers);
        core().startRun(this.#handle, index, profiling);
        checked(undefined);
        while (!checked(core().advanceRun(this.#handle, signal ? SLICE_MILLISECONDS : Infinity))) {
          await nextTurn(signal);
        }
        return collect();
      } finally {
        core().cancelRun(this.#handle);
        for (const handle of held.handles) core().releaseTensor(handle);
      }
    });
    // A run that is aborted in the queue does not wait for those ahead of it to say so.
    await untilAborted(turn, signal);
    return outcome;
  }
}
