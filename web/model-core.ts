import type { Handle, Results } from './core.ts';
import type { StepProfile, ValueInfo } from './model.ts';

/** What `bindings/models.cpp` exposes. Each function is documented there. */
export interface ModelCore {
  loadModel(
    read: (offset: number, address: number, size: number) => void,
    size: number,
    optimize: boolean,
  ): Handle;
  releaseModel(model: Handle): void;
  describeInputs(model: Handle): ValueInfo[];
  describeOutputs(model: Handle): ValueInfo[];
  inferShapes(model: Handle): ((number | null)[] | null)[];
  startRun(model: Handle, profiling: boolean): void;
  advanceRun(model: Handle, milliseconds: number): boolean;
  finishRun(model: Handle): Results;
  cancelRun(model: Handle): void;
  lastProfile(model: Handle): StepProfile[];
  packedWeightCount(): number;
}
