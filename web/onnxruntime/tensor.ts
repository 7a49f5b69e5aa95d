import { LanewiseError, Tensor as NativeTensor } from '../index.ts';
import {
  asHalves,
  type Data,
  type DataSource,
  type DataTypeMap,
  inferType,
  isPacked,
  toData,
  type Type,
} from './data.ts';
import { refuse, reject } from './errors.ts';
import {
  type FromImageOptions,
  type ImageSource,
  readImage,
  toDataUrl,
  type ToImageOptions,
  writeImage,
} from './image.ts';

/** What a session needs of an input, so that tensors of onnxruntime-common serve too. */
export interface TensorLike {
  readonly type: string;
  readonly dims: readonly number[];
  readonly data: ArrayLike<unknown>;
}

type Dims = readonly number[];

function sizeOf(dims: Dims): number {
  if (
    !Array.isArray(dims) ||
    !dims.every((length) => Number.isSafeInteger(length) && length >= 0)
  ) {
    reject(`dims: expected an array of lengths, got ${String(dims)}`);
  }
  return (dims as Dims).reduce((size, length) => size * length, 1);
}

function refuseGpu(feature: string): never {
  refuse(feature, 'Lanewise keeps every tensor on the CPU');
}

/**
 * ONNX Runtime's tensor. It shares the array that it is made from. A result stays in the wasm heap
 * until its `data` is read, so one that is only fed back, as a key-value cache is, is never copied.
 */
export class Tensor<T extends Type = Type> {
  readonly type: T;
  /** May be replaced by other lengths of the same `size`. */
  dims: Dims;
  readonly size: number;
  #location: 'cpu' | 'cpu-pinned' | 'none' = 'cpu';
  #data: Data | undefined;
  #result: NativeTensor | undefined;

  constructor(type: T, data: DataSource, dims?: Dims);
  constructor(data: DataSource, dims?: Dims);
  /** @internal */
  constructor(result: NativeTensor);
  constructor(first: T | DataSource | NativeTensor, second?: DataSource, third?: Dims) {
    if (first instanceof NativeTensor) {
      this.type = first.dtype as T;
      this.dims = [...first.shape];
      this.size = first.size;
      this.#result = first;
      return;
    }
    const [type, source, dims] =
      typeof first === 'string' ? [first, second, third] : [inferType(first), first, second];
    this.type = type as T;
    this.#data = toData(type, source);
    const { length } = this.#data;
    this.dims = (dims ?? [length]) as Dims;
    this.size = sizeOf(this.dims);
    const needed = isPacked(type) ? Math.ceil(this.size / 2) : this.size;
    if (length !== needed) {
      reject(`${type} [${this.dims.join(', ')}] takes data of length ${needed}, got ${length}`);
    }
  }

  /** @internal The result behind `value`, if it came from a run. */
  static resultOf(value: TensorLike): NativeTensor | undefined {
    return #result in value ? value.#result : undefined;
  }

  static async fromImage(
    image: ImageSource,
    options: FromImageOptions = {},
  ): Promise<Tensor<'float32'>> {
    return new Tensor('float32', ...(await readImage(image, options)));
  }

  static fromPinnedBuffer<T extends Type>(type: T, data: DataTypeMap[T], dims?: Dims): Tensor<T> {
    const pinned = new Tensor(type, data, dims);
    pinned.#location = 'cpu-pinned';
    return pinned;
  }

  static fromTexture(): never {
    refuseGpu('Tensor.fromTexture');
  }

  static fromGpuBuffer(): never {
    refuseGpu('Tensor.fromGpuBuffer');
  }

  static fromMLTensor(): never {
    refuseGpu('Tensor.fromMLTensor');
  }

  get data(): DataTypeMap[T] {
    if (!this.#data) {
      if (!this.#result) throw new LanewiseError('DISPOSED', 'the tensor has been disposed');
      const { data } = this.#result;
      this.#data = this.type === 'float16' ? asHalves(data as Uint16Array) : data;
    }
    return this.#data as DataTypeMap[T];
  }

  get location(): 'cpu' | 'cpu-pinned' | 'none' {
    return this.#location;
  }

  get texture(): never {
    return refuseGpu('texture');
  }

  get gpuBuffer(): never {
    return refuseGpu('gpuBuffer');
  }

  get mlTensor(): never {
    return refuseGpu('mlTensor');
  }

  getData(): Promise<DataTypeMap[T]> {
    return Promise.resolve().then(() => this.data);
  }

  /** A tensor that shares this one's data. */
  reshape(dims: Dims): Tensor<T> {
    return new Tensor(this.type, this.data, dims);
  }

  toImageData(options: ToImageOptions = {}): ImageData {
    return writeImage(this.data, this.dims, options);
  }

  toDataURL(options?: ToImageOptions): string {
    return toDataUrl(this.toImageData(options));
  }

  dispose(): void {
    this.#result?.dispose();
    this.#result = this.#data = undefined;
    this.#location = 'none';
  }
}
