import {
  type DType,
  LanewiseError,
  loadModel,
  type Model,
  type ModelSource,
  Tensor as NativeTensor,
  tensor,
  type TensorData,
  type ValueInfo,
} from '../index.ts';
import type { Type } from './data.ts';
import { refuse, reject } from './errors.ts';
import {
  checkObject,
  checkRunOptions,
  type RunOptions,
  type SessionOptions,
  toLoadOptions,
} from './options.ts';
import { Tensor, type TensorLike } from './tensor.ts';

export type Feeds = Readonly<Record<string, TensorLike>>;

/** The outputs that are wanted. One that is given a tensor is written into it. */
export type Fetches = readonly string[] | Readonly<Record<string, Tensor | null>>;

export type ValueMetadata =
  | { name: string; isTensor: true; type: Type; shape: readonly (number | string)[] }
  | { name: string; isTensor: false };

/** What ONNX Runtime shows for a dimension with neither a length nor a name. */
const UNKNOWN_LENGTH = 0xffff_ffff;

function describe(info: ValueInfo, lengths: Readonly<Record<string, number>>): ValueMetadata {
  const { name, dtype, shape, sequence, keys } = info;
  if (sequence ?? keys) return { name, isTensor: false };
  const shown = (shape ?? []).map((length) =>
    typeof length === 'string' ? (lengths[length] ?? length) : (length ?? UNKNOWN_LENGTH),
  );
  return { name, isTensor: true, type: dtype as Type, shape: shown };
}

function isTensorLike(value: unknown): value is TensorLike {
  return Array.isArray((value as Partial<TensorLike> | undefined)?.dims);
}

/** Adds what it has to make to `copies`, for the caller to dispose. */
function toNative(
  feed: TensorLike,
  declared: ValueInfo | undefined,
  copies: NativeTensor[],
): NativeTensor {
  // ONNX Runtime does not check the rank of a scalar, and vad-web feeds one as a vector.
  const isScalar = declared?.shape?.length === 0 && feed.dims.every((length) => length === 1);
  const shape = isScalar ? [] : feed.dims;
  const result = Tensor.resultOf(feed);
  if (result?.shape.join() === shape.join()) return result;
  const copy = tensor(feed.data as TensorData, { dtype: feed.type as DType, shape });
  copies.push(copy);
  return copy;
}

function fromNative(name: string, result: unknown, target: Tensor | null): Tensor {
  if (!(result instanceof NativeTensor)) {
    refuse(
      `output "${name}", which is no tensor,`,
      'fetch the others, or use the "lanewise" entry',
    );
  }
  const output = new Tensor(result as NativeTensor);
  if (!target) return output;
  const [got, given] = [output, target].map(({ type, dims }) => `${type} [${dims.join(', ')}]`);
  if (got !== given) reject(`output "${name}" is ${got}, but the tensor given for it is ${given}`);
  if (Array.isArray(target.data)) Object.assign(target.data, output.data);
  else target.data.set(output.data as never);
  return target;
}

/** ONNX Runtime's session. Get one from `InferenceSession.create`. */
export class InferenceSession {
  readonly inputNames: readonly string[];
  readonly outputNames: readonly string[];
  readonly inputMetadata: readonly ValueMetadata[];
  readonly outputMetadata: readonly ValueMetadata[];
  /** Private in ONNX Runtime, but transformers.js 3 frees sessions through it. */
  readonly handler = { dispose: (): Promise<void> => this.release() };
  readonly #model: Model;

  private constructor(model: Model, { freeDimensionOverrides: lengths = {} }: SessionOptions) {
    this.#model = model;
    this.inputNames = model.inputs.map(({ name }) => name);
    this.outputNames = model.outputs.map(({ name }) => name);
    this.inputMetadata = model.inputs.map((info) => describe(info, lengths));
    this.outputMetadata = model.outputs.map((info) => describe(info, lengths));
  }

  static create(source: ModelSource, options?: SessionOptions): Promise<InferenceSession>;
  static create(
    buffer: ArrayBufferLike,
    byteOffset: number,
    byteLength?: number,
    options?: SessionOptions,
  ): Promise<InferenceSession>;
  static async create(
    source: ModelSource,
    second: SessionOptions | number = {},
    byteLength?: number,
    options: SessionOptions = {},
  ): Promise<InferenceSession> {
    if (typeof second !== 'number') {
      return new InferenceSession(await loadModel(source, toLoadOptions(second)), second);
    }
    const buffer = source as ArrayBufferLike;
    const length = byteLength ?? buffer.byteLength - second;
    if (!(second >= 0 && length > 0 && second + length <= buffer.byteLength)) {
      reject(`${length} bytes at ${second} do not fit a buffer of ${buffer.byteLength}`);
    }
    return InferenceSession.create(new Uint8Array(buffer, second, length), options);
  }

  run(feeds: Feeds, options?: RunOptions): Promise<Record<string, Tensor>>;
  run(feeds: Feeds, fetches: Fetches, options?: RunOptions): Promise<Record<string, Tensor>>;
  async run(
    feeds: Feeds,
    second: Fetches | RunOptions = {},
    options: RunOptions = {},
  ): Promise<Record<string, Tensor>> {
    const fetches = this.#fetchesIn(second);
    checkRunOptions(fetches.length > 0 ? options : (second as RunOptions));
    const wanted = new Map(
      fetches.length > 0 ? fetches : this.outputNames.map((name) => [name, null]),
    );

    const temporaries: NativeTensor[] = [];
    try {
      const inputs = Object.entries(checkObject(feeds, 'feeds')).map(([name, feed]) => {
        if (!isTensorLike(feed)) {
          throw new LanewiseError('INVALID_INPUT', `input "${name}": expected a Tensor`);
        }
        const declared = this.#model.inputs.find((input) => input.name === name);
        return [name, toNative(feed, declared, temporaries)] as const;
      });
      const results = await this.#model.run(Object.fromEntries(inputs));
      for (const [name, result] of Object.entries(results)) {
        if (!wanted.has(name) && result instanceof NativeTensor) temporaries.push(result);
      }
      return Object.fromEntries(
        Array.from(wanted, ([name, target]) => [name, fromNative(name, results[name], target)]),
      );
    } finally {
      for (const temporary of temporaries) temporary.dispose();
    }
  }

  release(): Promise<void> {
    return this.#model.dispose();
  }

  startProfiling(): void {
    // Code that brackets its runs keeps working. Timings come from `profile()` of a `Model`.
  }

  endProfiling(): void {
    // See startProfiling().
  }

  /** Empty if `argument` is options, which it is unless it names an output. */
  #fetchesIn(argument: Fetches | RunOptions): [name: string, target: Tensor | null][] {
    const names = this.outputNames;
    if (Array.isArray(argument)) {
      const asked = argument as readonly string[];
      if (asked.length === 0 || !asked.every((name) => names.includes(name))) {
        reject(`fetches: expected some of [${names.join(', ')}], got [${asked.join(', ')}]`);
      }
      return asked.map((name) => [name, null]);
    }
    return Object.entries(checkObject(argument, 'fetches or options')).filter(
      (entry): entry is [string, Tensor | null] =>
        names.includes(entry[0]) && (entry[1] === null || isTensorLike(entry[1])),
    );
  }
}
