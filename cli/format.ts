// Figures and types as people read them. The demo shows the same.
import type { DeclaredValue, ValueInfo } from 'lanewise';

export const FORMAT_NAMES = { onnx: 'ONNX', tflite: 'TFLite' } as const;

export function formatBytes(bytes: number): string {
  if (bytes < 1e3) return `${bytes} bytes`;
  return bytes < 999_500 ? `${Math.round(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

export function formatTime(milliseconds: number): string {
  const decimals = [100, 10, 1].filter((bound) => milliseconds < bound).length;
  return `${milliseconds.toFixed(decimals)} ms`;
}

export function formatShare(share: number): string {
  return `${(100 * share).toFixed(1)}%`;
}

export function formatShape(shape: ValueInfo['shape']): string {
  return shape ? `[${shape.map((length) => length ?? '?').join(', ')}]` : 'any shape';
}

/** What else there is to know of an input or output, besides its dtype and shape. */
export function formatTraits(value: DeclaredValue & Omit<ValueInfo, 'dtype'>): string {
  const { optional, sequence, keys, quantization } = value;
  const traits = [
    optional && 'optional',
    sequence && 'sequence',
    keys && `maps of ${keys.length} keys`,
    quantization &&
      (typeof quantization.scale === 'number'
        ? `scale ${quantization.scale.toPrecision(4)}, zero point ${String(quantization.zeroPoint)}`
        : `quantised along axis ${String(quantization.axis)}`),
  ];
  return traits.filter(Boolean).join(', ');
}
