import {
  checkAnnotations,
  PLAIN,
  type Quantization,
  type QuantizationOptions,
  toCore,
} from '../annotations.ts';
import { core, receiveTensors } from '../boundary.ts';
import { createTensor } from '../create.ts';
import { checkDtype, type DType } from '../dtype.ts';
import { invalidArgument, show } from '../errors.ts';
import { Elements } from '../residency.ts';
import { Tensor } from '../tensor.ts';
import { code, given, named, run, temporary } from './call.ts';

function checkQuantization(x: Tensor, options: QuantizationOptions | undefined): Quantization {
  const { quantization } = checkAnnotations({ quantization: options }, x.shape);
  return quantization ?? invalidArgument(`expected { scale, zeroPoint }, got ${show(options)}`);
}

/** `stored` is the dtype on the quantised side, which must hold the zero points. */
function rescale(
  operator: string,
  x: Tensor,
  { scale, zeroPoint, axis = 0 }: Quantization,
  stored: DType,
  to: DType,
): Tensor {
  const scales = temporary(createTensor(scale, { dtype: 'float32' }));
  const zeroPoints = temporary(createTensor(zeroPoint, { dtype: stored }));
  return run(operator, [x, scales, zeroPoints], [code(to), axis]);
}

/** `round(x / scale) + zeroPoint`, with ties to even and saturated. The result has `quantization`. */
export function quantize<D extends DType = 'int8'>(
  x: Tensor,
  options: QuantizationOptions,
  dtype?: D,
): Tensor<D> {
  return named('quantize', () => {
    const to = checkDtype(dtype ?? 'int8');
    const quantization = checkQuantization(given(x), options);
    const stored = rescale('Quantize', x, quantization, to, to);
    const fields = toCore({ ...PLAIN, quantization });
    return Elements.lend([Tensor.elementsOf(stored)], ([handle = 0]) =>
      Tensor.adopt<D>(receiveTensors(core().withAnnotations(handle, fields))[0]),
    );
  });
}

/** `(x - zeroPoint) * scale`, by default with the tensor's own quantisation. */
export function dequantize(x: Tensor, options?: QuantizationOptions): Tensor<'float32'> {
  return named('dequantize', () => {
    const quantization = checkQuantization(given(x), options ?? x.quantization);
    return rescale('Dequantize', x, quantization, x.dtype, 'float32') as Tensor<'float32'>;
  });
}
