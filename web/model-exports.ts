export type { BatchAxes } from './batch-layout.ts';
export { Batcher, type BatcherOptions, type BatcherStats, createBatcher } from './batcher.ts';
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
export type { Feed, Feeds, Result, Signature, ValueInfo } from './signature.ts';
export type { ModelSource } from './source.ts';
