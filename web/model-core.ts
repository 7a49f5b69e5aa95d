import type { CoreAnnotations } from './annotations.ts';
import type { Handle, Results } from './core.ts';
import type { DeclaredValue } from './inspect.ts';
import type { StepProfile } from './model.ts';
import type { ValueInfo } from './signature.ts';

export interface CoreFile {
  size: number;
  read: (offset: number, address: number, size: number) => void;
}

export interface CorePort extends ValueInfo {
  annotations?: CoreAnnotations;
}

export interface CoreSignature {
  name: string;
  inputs: CorePort[];
  outputs: CorePort[];
  hasState: boolean;
}

/** It has either the axes or an obstacle. */
export interface BatchPlan {
  /** Of the graph to run. If that is not the signature's own, it takes the owner of each row too. */
  index: number;
  outputAxes?: (number | null)[];
  obstacle?: string;
  /** Whether the user's word can stand in for the proof. */
  mayOverride?: boolean;
}

/** What `bindings/models.cpp` exposes. Each function is documented there. */
export interface ModelCore {
  loadModel(
    file: CoreFile,
    openBeside: (location: string) => CoreFile | undefined,
    optimize: boolean,
  ): Handle;
  inspectModel(
    file: CoreFile,
    onNode: (type: string, supported: boolean) => void,
    onPort: (isInput: boolean, port: DeclaredValue) => void,
  ): boolean;
  releaseModel(model: Handle): void;
  resetModel(model: Handle): void;
  describeSignatures(model: Handle): CoreSignature[];
  inferShapes(model: Handle, signature: number): ((number | null)[] | null)[];
  planBatch(model: Handle, signature: number, rows: number): BatchPlan;
  startRun(model: Handle, signature: number, profiling: boolean): void;
  advanceRun(model: Handle, milliseconds: number): boolean;
  finishRun(model: Handle, counts: number[] | null): Results;
  cancelRun(model: Handle): void;
  lastProfile(model: Handle): StepProfile[];
  packedWeightCount(): number;
}
