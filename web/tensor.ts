import { type Annotations, fromCore, PLAIN, type Quantization } from './annotations.ts';
import { checked, core, type HeapTensor, isConnected, receiveTensors } from './boundary.ts';
import { DISPOSE } from './dispose.ts';
import type { DataTypes, DType } from './dtype.ts';
import { invalidArgument, show } from './errors.ts';
import { formatElements } from './print.ts';
import { Elements } from './residency.ts';
import { sizeOf } from './shape.ts';
import { nest, type Nested, valueAt, type ValueOf } from './values.ts';

/**
 * A dense, row-major array of one dtype. Make one with `tensor()`.
 *
 * It is garbage-collected like any object: `dispose()` only frees its memory sooner.
 */
export class Tensor<D extends DType = DType> implements Annotations {
  readonly dtype: D;
  readonly shape: readonly number[];
  /** The count of elements. */
  readonly size: number;
  readonly quantization: Quantization | undefined;
  readonly minMax: readonly [min: number, max: number] | undefined;
  readonly narrowRange: boolean;
  readonly finalDtype: DType | undefined;
  readonly #elements: Elements;

  /** @internal */
  constructor(elements: Elements) {
    const { dtype, shape, size, annotations } = elements.header;
    this.dtype = dtype as D;
    this.shape = Object.freeze(shape);
    this.size = size;
    this.quantization = annotations.quantization;
    this.minMax = annotations.minMax;
    this.narrowRange = annotations.narrowRange;
    this.finalDtype = annotations.finalDtype;
    this.#elements = elements;
  }

  /** @internal Takes over a tensor that the core has made. */
  static readonly adopt = <D extends DType = DType>(heap: HeapTensor): Tensor<D> => {
    const { dtype, shape, annotated, handle } = heap;
    const annotations = annotated ? fromCore(checked(core().annotationsOf(handle))) : PLAIN;
    return new Tensor(Elements.adopt({ dtype, shape, size: sizeOf(shape), annotations }, heap));
  };

  /** @internal */
  static readonly elementsOf = (value: unknown): Elements => {
    return value instanceof Tensor
      ? value.#elements
      : invalidArgument(`expected a tensor, got ${show(value)}`);
  };

  /** An ordinary array, the same on every read, that stays valid for good. Writes to it count. */
  get data(): DataTypes[D] {
    return this.#elements.expose() as DataTypes[D];
  }

  /** The values as nested plain arrays, or one value for a scalar. */
  toArray(): Nested<ValueOf<D>> {
    const data = this.#elements.peek();
    return nest(this.shape, (index) => valueAt(data, this.dtype, index) as ValueOf<D>);
  }

  /** The values in row-major order. This is also how Jest's `toEqual` compares the elements. */
  *[Symbol.iterator](): IterableIterator<ValueOf<D>> {
    const data = this.#elements.peek();
    for (let index = 0; index < this.size; index++) {
      yield valueAt(data, this.dtype, index) as ValueOf<D>;
    }
  }

  /** The dtype, the shape and any attributes, and then the values: of a large tensor, the corners. */
  toString(): string {
    const title = `Tensor ${this.dtype} ${show(this.shape)}`;
    if (this.#elements.isDisposed) return `${title} (disposed)`;
    const attributes = Object.entries(this.#elements.header.annotations)
      .filter(([, value]) => value)
      .map(([name, value]) => ` ${name}=${JSON.stringify(value)}`);
    const data = this.#elements.peek();
    const values = formatElements(this.dtype, this.shape, (index) =>
      valueAt(data, this.dtype, index),
    );
    return `${title}${attributes.join('')}${this.shape.length > 1 ? '\n' : ' '}${values}`;
  }

  /** What Jest shows. 64-bit integers are strings, since JSON has no others that hold them. */
  toJSON(): Partial<Annotations> & Pick<this, 'dtype' | 'shape'> & { values: Nested<unknown> } {
    // Jest calls this on a copy, which has no private fields.
    const { dtype, shape, data, quantization, minMax, narrowRange, finalDtype } = this;
    const attributes = Object.entries({ quantization, minMax, narrowRange, finalDtype });
    const values = nest(shape, (index) => {
      const value = valueAt(data, dtype, index);
      return typeof value === 'bigint' ? String(value) : value;
    });
    return { dtype, shape, ...Object.fromEntries(attributes.filter(([, value]) => value)), values };
  }

  /** @internal What Node's console shows. */
  [Symbol.for('nodejs.util.inspect.custom')](): string {
    return this.toString();
  }

  /** A deep copy, with every attribute. */
  clone(): Tensor<D> {
    const elements = this.#elements;
    if (!isConnected()) return new Tensor(Elements.holding(elements.header, elements.snapshot()));
    return Elements.lend([elements], ([handle = 0]) =>
      Tensor.adopt(receiveTensors(core().cloneTensor(handle))[0]),
    );
  }

  /**
   * Compares dtype, shape and the other attributes, and then the elements. By value, +0 equals -0
   * and NaN differs from itself; `bitwise` reverses both.
   */
  equals(other: Tensor, options?: { bitwise?: boolean }): boolean {
    const bitwise = options?.bitwise ?? false;
    return Elements.lend([this.#elements, Tensor.elementsOf(other)], ([a = 0, b = 0]) =>
      checked(core().equalTensors(a, b, bitwise)),
    );
  }

  /** Frees the elements now. An array that `data` has returned stays valid. */
  dispose(): void {
    this.#elements.dispose();
  }

  [DISPOSE](): void {
    this.dispose();
  }
}
