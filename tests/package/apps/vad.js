// An application of vad-web that knows nothing of Lanewise.
import { NonRealTimeVAD } from '@ricky0123/vad-web';

/** The start and end, in milliseconds, of each stretch of speech in a recording. */
export async function findSpeech(url) {
  const file = await (await fetch(url)).arrayBuffer();
  const audio = await new OfflineAudioContext(1, 1, 16000).decodeAudioData(file);
  const detector = await NonRealTimeVAD.new({
    modelURL: '/models/silero.onnx',
    // Short enough to split at a breath.
    redemptionMs: 200,
    minSpeechMs: 100,
    ortConfig: (ort) => Object.assign(ort.env.wasm, { wasmPaths: '/', numThreads: 1 }),
  });
  const segments = await Array.fromAsync(detector.run(audio.getChannelData(0), audio.sampleRate));
  return segments.map(({ start, end }) => [start, end]);
}
