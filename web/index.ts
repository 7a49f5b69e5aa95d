export type { Annotations, Quantization, QuantizationOptions } from './annotations.ts';
export { tensor, type TensorData, type TensorOptions } from './create.ts';
export type { DataTypes, DType } from './dtype.ts';
export { type ErrorCode, LanewiseError } from './errors.ts';
export * from './model-exports.ts';
export { Tensor } from './tensor.ts';
export type { Nested, ValueOf } from './values.ts';
