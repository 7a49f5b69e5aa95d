import { checked, core } from './boundary.ts';
import type { DType } from './dtype.ts';
import { init } from './instance.ts';
import { asFile } from './local-load.ts';
import type { ValueInfo } from './signature.ts';
import { type ModelSource, readBytes } from './source.ts';

/** An input or output as the file declares it. A loaded model may know more. */
export interface DeclaredValue extends Pick<ValueInfo, 'name' | 'shape'> {
  /** Null if the file gives none, or one that no tensor has. */
  readonly dtype: DType | null;
}

export interface OperatorUse {
  /** As the format names it, such as `Conv`, `com.microsoft.Gelu` or `CONV_2D`. */
  name: string;
  /** Nodes in the file, with those of subgraphs and of the functions that are called. */
  count: number;
  /** Loading may still refuse a node for its attributes or dtypes. */
  supported: boolean;
}

export interface ModelContents {
  format: 'onnx' | 'tflite';
  /** Of the file, without external data. */
  bytes: number;
  /** Of the default signature. */
  inputs: DeclaredValue[];
  outputs: DeclaredValue[];
  /** The commonest first. */
  operators: OperatorUse[];
}

/** Tells what is in a model's file without loading it, so also for one that `loadModel` refuses. */
export async function inspectModel(source: ModelSource): Promise<ModelContents> {
  const [bytes] = await Promise.all([readBytes(source), init()]);
  const uses = new Map<string, OperatorUse>();
  const inputs: DeclaredValue[] = [];
  const outputs: DeclaredValue[] = [];
  const isOnnx = checked(
    core().inspectModel(
      asFile(bytes),
      (name, supported) =>
        uses.set(name, { name, count: (uses.get(name)?.count ?? 0) + 1, supported }),
      (isInput, port) => (isInput ? inputs : outputs).push(port),
    ),
  );
  const operators = [...uses.values()].sort((a, b) => b.count - a.count);
  return { format: isOnnx ? 'onnx' : 'tflite', bytes: bytes.length, inputs, outputs, operators };
}
