import { checked, core, passArguments, receiveTensors } from './boundary.ts';
import type { Handle } from './core.ts';
import type { DType } from './dtype.ts';
import { invalidArgument, LanewiseError, show } from './errors.ts';
import { init } from './instance.ts';
import { Elements } from './residency.ts';
import { checkShape } from './shape.ts';
import { type ModelSource, readBytes } from './source.ts';
import { Tensor } from './tensor.ts';

/** An input or output of a model. */
export interface ValueInfo {
  readonly name: string;
  readonly dtype: DType;
  /** A dimension that can vary is its name, or null. The whole is null if even the rank can. */
  readonly shape: readonly (number | string | null)[] | null;
}

/** One step of a run. Fused work is part of the step that took it on. */
export interface StepProfile {
  /** Of the last node in the model's file that the step computes. */
  name: string;
  operator: string;
  /** Of its first output. Images are channels-last inside a model. */
  shape: number[];
  milliseconds: number;
  /** Twice the multiply-adds of a direct convolution or matrix product, and zero for the rest. */
  flops: number;
}

export interface LoadOptions {
  signal?: AbortSignal;
  /** False turns off the passes that fold and fuse nodes, to check a result against. */
  optimize?: boolean;
}

export interface RunOptions {
  signal?: AbortSignal;
}

export type Feeds = Readonly<Record<string, Tensor>>;

/** How long a run that can be aborted goes on before it lets the event loop turn. */
const SLICE_MILLISECONDS = 20;

/** Frees the models that were dropped without `dispose()`. */
const forgotten = new FinalizationRegistry<Handle>((handle) => {
  core().releaseModel(handle);
});

/** A model that is ready to run. Get one from `loadModel`. */
export class Model {
  readonly inputs: readonly ValueInfo[];
  readonly outputs: readonly ValueInfo[];
  readonly #handle: Handle;
  #disposal: Promise<void> | undefined;
  /** Settles when the last call that is under way has ended. */
  #queue: Promise<unknown> = Promise.resolve();

  /** @internal */
  constructor(handle: Handle) {
    this.#handle = handle;
    forgotten.register(this, handle, this);
    this.inputs = Object.freeze(checked(core().describeInputs(handle)));
    this.outputs = Object.freeze(checked(core().describeOutputs(handle)));
  }

  /** Computes every output. Calls that overlap take turns, each on its feeds as they were given. */
  run(feeds: Feeds, options: RunOptions = {}): Promise<Record<string, Tensor>> {
    return this.#execute(feeds, options, false, () =>
      this.#byOutput(receiveTensors(core().finishRun(this.#handle)).map(Tensor.adopt)),
    );
  }

  /** Runs once, and tells where the time went. */
  profile(feeds: Feeds, options: RunOptions = {}): Promise<StepProfile[]> {
    return this.#execute(feeds, options, true, () => checked(core().lastProfile(this.#handle)));
  }

  /** The shapes of the outputs, without running. What only a run can tell is null. */
  async inferShapes(
    shapes: Readonly<Record<string, readonly number[]>>,
  ): Promise<Record<string, (number | null)[] | null>> {
    const given = this.#byInput(shapes).map(checkShape);
    return this.#enqueue(() => {
      passArguments(given.flatMap((shape) => [shape.length, ...shape]));
      return this.#byOutput(checked(core().inferShapes(this.#handle)));
    });
  }

  /** Frees the model once the runs under way have ended. Their results stay valid. */
  dispose(): Promise<void> {
    return (this.#disposal ??= this.#enqueue(() => {
      forgotten.unregister(this);
      core().releaseModel(this.#handle);
    }));
  }

  [Symbol.dispose](): void {
    void this.dispose();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.dispose();
  }

  #enqueue<Result>(task: () => Result | Promise<Result>): Promise<Result> {
    const result = this.#queue.then(task);
    // The queue must not keep a result alive, nor pass a failure on.
    const ignore = (): void => undefined;
    this.#queue = result.then(ignore, ignore);
    return result;
  }

  async #execute<Result>(
    feeds: Feeds,
    { signal }: RunOptions,
    profiling: boolean,
    collect: () => Result,
  ): Promise<Result> {
    signal?.throwIfAborted();
    const held = this.#hold(feeds);
    return this.#enqueue(async () => {
      try {
        signal?.throwIfAborted();
        passArguments(held);
        checked(core().startRun(this.#handle, profiling));
        while (!checked(core().advanceRun(this.#handle, signal ? SLICE_MILLISECONDS : Infinity))) {
          await new Promise((resolve) => setTimeout(resolve));
          signal?.throwIfAborted();
        }
        return collect();
      } finally {
        core().cancelRun(this.#handle);
        for (const handle of held) core().releaseTensor(handle);
      }
    });
  }

  /** Handles to the feeds that no later write or `dispose()` of the caller's affects. */
  #hold(feeds: Feeds): Handle[] {
    const elements = this.#byInput(feeds).map((feed, index) => {
      const label = `input ${show(this.inputs[index]?.name)}`;
      if (!(feed instanceof Tensor)) {
        throw new LanewiseError(
          'INVALID_INPUT',
          `${label}: expected a tensor from tensor(), got ${show(feed)}`,
        );
      }
      const found = Tensor.elementsOf(feed);
      if (found.isDisposed) throw new LanewiseError('DISPOSED', `${label} has been disposed`);
      return found;
    });
    return Elements.lend(elements, (handles) =>
      handles.map((handle) => checked(core().shareTensor(handle))),
    );
  }

  #byInput(record: Readonly<Record<string, unknown>>): unknown[] {
    if (this.#disposal) throw new LanewiseError('DISPOSED', 'the model has been disposed');
    if (Object(record) !== record)
      invalidArgument(`expected an object keyed by input name, got ${show(record)}`);
    const names = this.inputs.map(({ name }) => name);
    const refuse = (name: string, problem: string): never => {
      throw new LanewiseError(
        'INVALID_INPUT',
        `input ${show(name)} is ${problem}; the model takes ${show(names)}`,
      );
    };
    const known = new Set(names);
    for (const name of Object.keys(record)) if (!known.has(name)) refuse(name, 'unknown');
    return names.map((name) =>
      Object.hasOwn(record, name) ? record[name] : refuse(name, 'missing'),
    );
  }

  #byOutput<Item>(items: Item[]): Record<string, Item> {
    return Object.fromEntries(this.outputs.map(({ name }, index) => [name, items[index] as Item]));
  }
}

/** Loads an ONNX or TFLite model. The format is told from the bytes. */
export async function loadModel(source: ModelSource, options: LoadOptions = {}): Promise<Model> {
  const { signal, optimize = true } = options;
  signal?.throwIfAborted();
  const [bytes] = await Promise.all([readBytes(source, signal), init()]);
  signal?.throwIfAborted();
  const read = (offset: number, address: number, size: number): void => {
    core().HEAPU8.set(bytes.subarray(offset, offset + size), address);
  };
  return new Model(checked(core().loadModel(read, bytes.length, optimize)));
}
