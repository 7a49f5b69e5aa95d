// The API of onnxruntime-web, on top of Lanewise's public one.

import { env } from './env.ts';
import { InferenceSession } from './session.ts';
import { Tensor } from './tensor.ts';

export type { Env } from './env.ts';
export type { RunOptions, SessionOptions } from './options.ts';
export type { Feeds, Fetches, ValueMetadata } from './session.ts';
export type { TensorLike } from './tensor.ts';
export { env, InferenceSession, Tensor };
export default { env, InferenceSession, Tensor };
