import { join } from 'node:path';

import { ensureEnvironment } from './conda.ts';

const PINS = {
  conda: [
    'python=3.11',
    'pip',
    'numpy=2.4.6',
    'pytorch-cpu=2.13.0',
    'torchvision=0.28.0',
    'timm=1.0.27',
    'transformers=5.17.0',
    'onnx=1.22.0',
  ],
  // conda-forge's onnxscript is too old for this PyTorch's exporter.
  pip: ['onnxscript==0.7.2', 'onnx-ir==1.2.0', 'ai-edge-litert==2.4.1', 'scikit-image==0.26.0'],
};

/** Installs the exporters and reference runtimes if need be, and returns their interpreter. */
export async function ensurePython(): Promise<string> {
  return join(await ensureEnvironment('python', PINS), 'bin/python');
}
