// The conversions of ONNX Runtime's tensors that need a browser.
import { Tensor } from 'onnxruntime-web';

const PIXELS = Uint8ClampedArray.from({ length: 24 }, (_, at) => (at % 4 === 3 ? 255 : 10 * at));

export async function convertImages() {
  const image = new ImageData(PIXELS, 3, 2);
  const plain = await Tensor.fromImage(image);
  const url = plain.toDataURL();
  const element = Object.assign(new Image(), { src: url });
  await element.decode();
  const tensors = [
    plain,
    await Tensor.fromImage(image, { tensorFormat: 'RGBA' }),
    await Tensor.fromImage(image, { tensorFormat: 'BGR', norm: { mean: [1, 2, 4], bias: -8 } }),
    await Tensor.fromImage(await createImageBitmap(image), {}),
    await Tensor.fromImage(element),
    await Tensor.fromImage(url),
  ];
  return {
    tensors: tensors.map(({ type, dims, data }) => ({ type, dims, data: [...data] })),
    pixels: [...plain.toImageData({ format: 'RGB', norm: { mean: 200, bias: 0.1 } }).data],
  };
}
