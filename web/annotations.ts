import { checkDtype, type DType, DTYPE_NAMES } from './dtype.ts';
import { invalidArgument, show } from './errors.ts';

/** real = (stored - zeroPoint) * scale, with one pair in all or one for each index along `axis`. */
export type Quantization =
  | { readonly scale: number; readonly zeroPoint: number; readonly axis?: undefined }
  | {
      readonly scale: readonly number[];
      readonly zeroPoint: readonly number[];
      readonly axis: number;
    };

export interface QuantizationOptions {
  scale: number | ArrayLike<number>;
  zeroPoint: number | ArrayLike<number>;
  axis?: number;
}

/** What a tensor says of its elements beyond their dtype. */
export interface Annotations {
  readonly quantization: Quantization | undefined;
  readonly minMax: readonly [min: number, max: number] | undefined;
  readonly narrowRange: boolean;
  readonly finalDtype: DType | undefined;
}

export interface AnnotationOptions {
  quantization?: QuantizationOptions;
  minMax?: readonly [min: number, max: number];
  narrowRange?: boolean;
  finalDtype?: DType;
}

/** The form in which they cross to the core. */
export interface CoreAnnotations {
  scales?: readonly number[];
  zeroPoints?: readonly number[];
  axis?: number;
  minMax?: readonly [number, number];
  narrowRange: boolean;
  finalDtype?: number;
}

/** @internal */
export const PLAIN: Annotations = {
  quantization: undefined,
  minMax: undefined,
  narrowRange: false,
  finalDtype: undefined,
};

function checkQuantization(
  options: QuantizationOptions,
  shape: readonly number[],
): CoreAnnotations {
  const given = options.axis;
  if (given !== undefined && !(Number.isInteger(given) && shape.at(given) !== undefined)) {
    invalidArgument(`quantization: axis ${show(given)} is out of range for shape ${show(shape)}`);
  }
  const axis = given !== undefined && given < 0 ? given + shape.length : given;
  const count = axis === undefined ? 1 : (shape[axis] ?? 0);
  const listOf = (
    name: 'scale' | 'zeroPoint',
    kind: string,
    isValid: (n: number) => boolean,
  ): number[] => {
    const value = options[name];
    const list =
      Object(value) === value
        ? Array.from(value as ArrayLike<number>)
        : Array<number>(count).fill(value as number);
    if (list.length === count && list.every(isValid)) return list;
    return invalidArgument(
      `quantization: expected ${count} ${kind} for ${name}, got ${show(list)}`,
    );
  };
  return {
    scales: listOf('scale', 'positive number(s)', (scale) => Number.isFinite(scale) && scale > 0),
    zeroPoints: listOf('zeroPoint', 'integer(s)', Number.isSafeInteger),
    axis,
    narrowRange: false,
  };
}

function isInterval(ends: readonly unknown[]): boolean {
  const [min, max] = Array.from(ends);
  return ends.length === 2 && typeof min === 'number' && typeof max === 'number' && min <= max;
}

/** @internal Checks a caller's options, and copies them. */
export function checkAnnotations(
  options: AnnotationOptions,
  shape: readonly number[],
): Annotations {
  const { quantization, minMax, narrowRange = false, finalDtype } = options;
  if (typeof narrowRange !== 'boolean') {
    invalidArgument(`narrowRange: expected a boolean, got ${show(narrowRange)}`);
  }
  if (!quantization && !minMax && !narrowRange && finalDtype === undefined) return PLAIN;
  if (minMax && !isInterval(minMax)) {
    invalidArgument(`minMax: expected [min, max], got ${show(minMax)}`);
  }
  return fromCore({
    ...(quantization && checkQuantization(quantization, shape)),
    minMax: minMax && [minMax[0], minMax[1]],
    narrowRange,
    finalDtype: finalDtype === undefined ? undefined : DTYPE_NAMES.indexOf(checkDtype(finalDtype)),
  });
}

/** @internal */
export function toCore({
  quantization,
  minMax,
  narrowRange,
  finalDtype,
}: Annotations): CoreAnnotations {
  return {
    scales: quantization && [quantization.scale].flat(),
    zeroPoints: quantization && [quantization.zeroPoint].flat(),
    axis: quantization?.axis,
    minMax,
    narrowRange,
    finalDtype: finalDtype && DTYPE_NAMES.indexOf(finalDtype),
  };
}

/** @internal */
export function fromCore(fields: CoreAnnotations): Annotations {
  const { scales, zeroPoints = [], axis, minMax, narrowRange, finalDtype } = fields;
  const quantization =
    scales &&
    (axis === undefined
      ? { scale: scales[0] ?? 1, zeroPoint: zeroPoints[0] ?? 0 }
      : { scale: Object.freeze(scales), zeroPoint: Object.freeze(zeroPoints), axis });
  return {
    quantization: Object.freeze(quantization),
    minMax: Object.freeze(minMax),
    narrowRange,
    finalDtype: finalDtype === undefined ? undefined : DTYPE_NAMES[finalDtype],
  };
}
