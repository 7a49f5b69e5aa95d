import { type Batch, type Callable, runBatch, type Tensors } from './batch.ts';
import { checked, core, passArguments } from './boundary.ts';
import type { Handle } from './core.ts';
import { DISPOSE } from './dispose.ts';
import { invalidArgument, LanewiseError, show } from './errors.ts';
import { type ExternalData, readExternal } from './external.ts';
import { init } from './instance.ts';
import type { CoreFile } from './model-core.ts';
import { checkShape } from './shape.ts';
import {
  byInput,
  byOutput,
  collectResults,
  describeSignature,
  type Feeds,
  holdFeeds,
  type Result,
  type Signature,
  type ValueInfo,
} from './signature.ts';
import { type ModelSource, readBytes } from './source.ts';
import type { Tensor } from './tensor.ts';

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
  /** Files of weights, by the names that the model gives them. Others are sought beside it. */
  externalData?: ExternalData;
}

export interface RunOptions {
  signal?: AbortSignal;
  /** One of `model.signatures`. By default, the first. */
  signature?: string;
}

/** A signature, and how the core and the caller refer to it. */
interface Entry extends Callable {
  name: string;
}

/** How long a run that can be aborted goes on before it lets the event loop turn. */
const SLICE_MILLISECONDS = 20;

/** Frees the models that were dropped without `dispose()`. */
const forgotten = new FinalizationRegistry<Handle>((handle) => {
  core().releaseModel(handle);
});

/** A model that is ready to run. Get one from `loadModel`. */
export class Model {
  /** Of the default signature. */
  readonly inputs: readonly ValueInfo[];
  readonly outputs: readonly ValueInfo[];
  /** By name. Empty if the model's file names none. */
  readonly signatures: Readonly<Record<string, Signature>>;
  /** @internal Whether a run depends on those before it. */
  readonly hasState: boolean;
  readonly #entries: [Entry, ...Entry[]];
  readonly #handle: Handle;
  #disposal: Promise<void> | undefined;
  /** Settles when the last call that is under way has ended. */
  #queue: Promise<unknown> = Promise.resolve();

  /** @internal */
  constructor(handle: Handle) {
    this.#handle = handle;
    forgotten.register(this, handle, this);
    const descriptions = checked(core().describeSignatures(handle));
    this.hasState = descriptions.some(({ hasState }) => hasState);
    this.#entries = descriptions.map((described, index) => ({
      index,
      name: described.name,
      signature: describeSignature(described),
    })) as [Entry, ...Entry[]];
    ({ inputs: this.inputs, outputs: this.outputs } = this.#entries[0].signature);
    const named = this.#entries.filter(({ name }) => name !== '');
    this.signatures = Object.freeze(
      Object.fromEntries(named.map(({ name, signature }) => [name, signature])),
    );
  }

  /**
   * Computes every output. Calls that overlap take turns, each on its feeds as they were given.
   * For a model with outputs that are not tensors, state their types as `Results`.
   */
  run<Results extends Record<string, Result> = Record<string, Tensor>>(
    feeds: Feeds,
    options: RunOptions = {},
  ): Promise<Results> {
    return this.#execute(feeds, options, false, (signature) => {
      return collectResults(this.#handle, signature) as Results;
    });
  }

  /** @internal One run for all the requests. Gives the results of each, or why it cannot be. */
  async runBatch(batch: Batch, options: RunOptions = {}): Promise<Tensors[] | string> {
    const collect = (signature: Signature) => collectResults(this.#handle, signature) as Tensors;
    return runBatch(this.#handle, this.#entry(options.signature), batch, (callable, feeds) =>
      this.#execute(feeds, options, false, collect, callable),
    );
  }

  /** Runs once, and tells where the time went. The model's state stays as it was. */
  profile(feeds: Feeds, options: RunOptions = {}): Promise<StepProfile[]> {
    return this.#execute(feeds, options, true, () => checked(core().lastProfile(this.#handle)));
  }

  /** The shapes of the outputs, without running. What only a run can tell is null. */
  async inferShapes(
    shapes: Readonly<Record<string, readonly number[]>>,
    options: Pick<RunOptions, 'signature'> = {},
  ): Promise<Record<string, (number | null)[] | null>> {
    const { index, signature } = this.#entry(options.signature);
    const given = byInput(signature, shapes).map(checkShape);
    return this.#enqueue(() => {
      passArguments([given.length, ...given.flatMap((shape) => [shape.length, ...shape])]);
      return byOutput(signature, checked(core().inferShapes(this.#handle, index)));
    });
  }

  /** Puts the model's state back to what it was at load, once the runs under way have ended. */
  async reset(): Promise<void> {
    this.#checkAlive();
    return this.#enqueue(() => {
      core().resetModel(this.#handle);
    });
  }

  /** Frees the model once the runs under way have ended. Their results stay valid. */
  dispose(): Promise<void> {
    return (this.#disposal ??= this.#enqueue(() => {
      forgotten.unregister(this);
      core().releaseModel(this.#handle);
    }));
  }

  [DISPOSE](): void {
    void this.dispose();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.dispose();
  }

  #checkAlive(): void {
    if (this.#disposal) throw new LanewiseError('DISPOSED', 'the model has been disposed');
  }

  #entry(wanted: string | undefined): Entry {
    this.#checkAlive();
    if (wanted === undefined) return this.#entries[0];
    return (
      this.#entries.find(({ name }) => name === wanted) ??
      invalidArgument(
        `signature: expected one of ${show(Object.keys(this.signatures))}, got ${show(wanted)}`,
      )
    );
  }

  #enqueue<Outcome>(task: () => Outcome | Promise<Outcome>): Promise<Outcome> {
    const outcome = this.#queue.then(task);
    // The queue must not keep a result alive, nor pass a failure on.
    const ignore = (): void => undefined;
    this.#queue = outcome.then(ignore, ignore);
    return outcome;
  }

  async #execute<Outcome>(
    feeds: Feeds,
    options: RunOptions,
    profiling: boolean,
    collect: (signature: Signature) => Outcome,
    callable?: Callable,
  ): Promise<Outcome> {
    const { signal } = options;
    signal?.throwIfAborted();
    const entry = this.#entry(options.signature);
    const { index, signature } = callable ?? entry;
    const held = holdFeeds(signature, feeds);
    return this.#enqueue(async () => {
      try {
        signal?.throwIfAborted();
        passArguments(held.numbers);
        core().startRun(this.#handle, index, profiling);
        checked(undefined);
        while (!checked(core().advanceRun(this.#handle, signal ? SLICE_MILLISECONDS : Infinity))) {
          await new Promise((resolve) => setTimeout(resolve));
          signal?.throwIfAborted();
        }
        return collect(signature);
      } finally {
        core().cancelRun(this.#handle);
        for (const handle of held.handles) core().releaseTensor(handle);
      }
    });
  }
}

function asFile(bytes: Uint8Array): CoreFile {
  return {
    size: bytes.length,
    read(offset, address, size) {
      core().HEAPU8.set(bytes.subarray(offset, offset + size), address);
    },
  };
}

/** Loads an ONNX or TFLite model. The format is told from the bytes. */
export async function loadModel(source: ModelSource, options: LoadOptions = {}): Promise<Model> {
  const { signal, optimize = true, externalData = {} } = options;
  signal?.throwIfAborted();
  const [bytes] = await Promise.all([readBytes(source, signal), init()]);
  const files = new Map<string, CoreFile | undefined>();
  const load = (): Model => {
    signal?.throwIfAborted();
    const openBeside = (location: string): CoreFile | undefined => {
      if (!files.has(location)) files.set(location, undefined);
      return files.get(location);
    };
    return new Model(checked(core().loadModel(asFile(bytes), openBeside, optimize)));
  };
  try {
    return load();
  } catch (error) {
    if (files.size === 0) throw error;
  }
  // The core cannot wait for a file, so it has named all that it needs, and given up early.
  for (const location of files.keys()) {
    files.set(location, asFile(await readExternal(location, source, externalData, signal)));
  }
  return load();
}
