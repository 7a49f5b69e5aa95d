// Where the models are. The build copies MediaPipe's from their packages.
import { MINILM_REPOSITORY } from '../../scripts/models/catalogue.ts';

const MINILM_FOLDER = `https://huggingface.co/${MINILM_REPOSITORY.name}/resolve/${MINILM_REPOSITORY.revision}`;

export const MINILM = `${MINILM_FOLDER}/onnx/model_quantized.onnx`;
export const MINILM_TOKENIZER = `${MINILM_FOLDER}/tokenizer.json`;
export const SELFIE_SEGMENTATION = 'models/selfie_segmentation.tflite';
export const HAND_LANDMARKS = 'models/hand_landmark_full.tflite';

export async function download(url: string, signal: AbortSignal): Promise<Response> {
  const response = await fetch(url, { signal });
  if (response.ok) return response;
  throw new Error(`${url} answered with status ${response.status}.`);
}
