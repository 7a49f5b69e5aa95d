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
