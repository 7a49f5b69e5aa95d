import { checkSignal } from './abort.ts';
import type { Batch, Tensors } from './batch.ts';
import { ASYNC_DISPOSE, DISPOSE } from './dispose.ts';
import type { Engine, Entry } from './engine.ts';
import { invalidArgument, LanewiseError, show } from './errors.ts';
import { checkShape } from './shape.ts';
import { byInput, type Feeds, type Result, type Signature, type ValueInfo } from './signature.ts';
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

export interface RunOptions {
  signal?: AbortSignal;
  /** One of `model.signatures`. By default, the first. */
  signature?: string;
}

/** Frees the models that were dropped without `dispose()`. */
const forgotten = new FinalizationRegistry<Engine>((engine) => void engine.dispose());

/** A model that is ready to run. Get one from `loadModel`. */
export class Model {
  /** Of the default signature. */
  readonly inputs: readonly ValueInfo[];
  readonly outputs: readonly ValueInfo[];
  /** By name. Empty if the model's file names none. */
  readonly signatures: Readonly<Record<string, Signature>>;
  /** @internal Whether a run depends on those before it. */
  readonly hasState: boolean;
  readonly #engine: Engine;
  #disposal: Promise<void> | undefined;

  /** @internal */
  constructor(engine: Engine) {
    this.#engine = engine;
    forgotten.register(this, engine, this);
    const { entries, hasState } = engine.outline;
    for (const { signature } of entries) {
      for (const part of [signature, signature.inputs, signature.outputs]) Object.freeze(part);
    }
    ({ inputs: this.inputs, outputs: this.outputs } = entries[0].signature);
    const named = entries.filter(({ name }) => name !== '');
    this.signatures = Object.freeze(
      Object.fromEntries(named.map(({ name, signature }) => [name, signature])),
    );
    this.hasState = hasState;
  }

  /**
   * Computes every output. Calls that overlap take turns, each on its feeds as they were given.
   * For a model with outputs that are not tensors, state their types as `Results`.
   */
  async run<Results extends Record<string, Result> = Record<string, Tensor>>(
    feeds: Feeds,
    options: RunOptions = {},
  ): Promise<Results> {
    return (await this.#engine.run(this.#entry(options).index, feeds, options.signal)) as Results;
  }

  /** @internal One run for all the requests. Gives the results of each, or why it cannot be. */
  async runBatch(batch: Batch, options: RunOptions = {}): Promise<Tensors[] | string> {
    return this.#engine.runBatch(this.#entry(options).index, batch, options.signal);
  }

  /** Runs once, and tells where the time went. The model's state stays as it was. */
  async profile(feeds: Feeds, options: RunOptions = {}): Promise<StepProfile[]> {
    return this.#engine.profile(this.#entry(options).index, feeds, options.signal);
  }

  /** The shapes of the outputs, without running. What only a run can tell is null. */
  async inferShapes(
    shapes: Readonly<Record<string, readonly number[]>>,
    options: Pick<RunOptions, 'signature'> = {},
  ): Promise<Record<string, (number | null)[] | null>> {
    const { index, signature } = this.#entry(options);
    return this.#engine.inferShapes(index, byInput(signature, shapes).map(checkShape));
  }

  /** Puts the model's state back to what it was at load, once the runs under way have ended. */
  async reset(): Promise<void> {
    this.#checkAlive();
    return this.#engine.reset();
  }

  /** Frees the model once the runs under way have ended. Their results stay valid. */
  dispose(): Promise<void> {
    forgotten.unregister(this);
    return (this.#disposal ??= this.#engine.dispose());
  }

  [DISPOSE](): void {
    void this.dispose();
  }

  [ASYNC_DISPOSE](): Promise<void> {
    return this.dispose();
  }

  #checkAlive(): void {
    if (this.#disposal) throw new LanewiseError('DISPOSED', 'the model has been disposed');
  }

  /** The signature that a call is for, if the call may go ahead. */
  #entry({ signal, signature }: RunOptions): Entry {
    checkSignal(signal);
    this.#checkAlive();
    return this.entryNamed(signature);
  }

  /** @internal */
  entryNamed(wanted: string | undefined): Entry {
    const { entries } = this.#engine.outline;
    if (wanted === undefined) return entries[0];
    return (
      entries.find(({ name }) => name === wanted) ??
      invalidArgument(
        `signature: expected one of ${show(Object.keys(this.signatures))}, got ${show(wanted)}`,
      )
    );
  }
}
