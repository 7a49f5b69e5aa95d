export type { Annotations, Quantization, QuantizationOptions } from './annotations.ts';
export { tensor, type TensorData, type TensorOptions } from './create.ts';
export type { DataTypes, DType } from './dtype.ts';
export { type ErrorCode, LanewiseError } from './errors.ts';
export { init, type InitOptions, type RuntimeInfo, runtimeInfo, type Simd } from './instance.ts';
export {
  type Feeds,
  loadModel,
  type LoadOptions,
  Model,
  type RunOptions,
  type StepProfile,
  type ValueInfo,
} from './model.ts';
export type { ModelSource } from './source.ts';
export { Tensor } from './tensor.ts';
export type { Nested, ValueOf } from './values.ts';
