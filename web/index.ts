export type { Annotations, Quantization, QuantizationOptions } from './annotations.ts';
export type { BatchAxes } from './batch-layout.ts';
export { Batcher, type BatcherOptions, type BatcherStats, createBatcher } from './batcher.ts';
export { tensor, type TensorData, type TensorOptions } from './create.ts';
export type { DataTypes, DType, NarrowType } from './dtype.ts';
export { type ErrorCode, LanewiseError } from './errors.ts';
export type { ExternalData } from './external.ts';
export {
  type DeclaredValue,
  inspectModel,
  type ModelContents,
  type OperatorUse,
} from './inspect.ts';
export { init, type InitOptions, type RuntimeInfo, runtimeInfo, type Simd } from './instance.ts';
export { loadModel, type LoadOptions, type LoadProgress } from './load.ts';
export { Model, type RunOptions, type StepProfile } from './model.ts';
export * from './operators/detection.ts';
export * from './operators/elementwise.ts';
export * from './operators/generate.ts';
export * from './operators/image.ts';
export * from './operators/layers.ts';
export { type Floating, type Operand, type Promoted, promoteTypes } from './operators/promotion.ts';
export * from './operators/quantization.ts';
export * from './operators/reductions.ts';
export * from './operators/shaping.ts';
export type { Feed, Feeds, Result, Signature, ValueInfo } from './signature.ts';
export type { ModelSource } from './source.ts';
export { Tensor } from './tensor.ts';
export type { Nested, ValueOf } from './values.ts';
