import { LanewiseError } from '../index.ts';

/** @internal */
export function reject(message: string): never {
  throw new LanewiseError('INVALID_ARGUMENT', message);
}

/** @internal For a feature of ONNX Runtime that Lanewise lacks. */
export function refuse(feature: string, advice: string): never {
  throw new LanewiseError('UNSUPPORTED', `${feature} is not supported: ${advice}`);
}
