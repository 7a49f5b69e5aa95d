// Sources of pictures. Each ends its frames, and frees what it holds, when its loop is left.

export interface Frame {
  source: CanvasImageSource;
  width: number;
  height: number;
}

/** How often one photo is repeated, to measure a frame rate. */
const PHOTO_FRAMES = 45;
/** The longer side of a larger photo is shrunk to this. */
const LONGEST_SIDE = 1600;

export async function* photoFrames(photo: Blob): AsyncGenerator<Frame> {
  const source = await createImageBitmap(photo);
  const zoom = Math.min(LONGEST_SIDE / Math.max(source.width, source.height), 1);
  const [width, height] = [Math.ceil(source.width * zoom), Math.ceil(source.height * zoom)];
  try {
    for (let frame = 0; frame < PHOTO_FRAMES; frame++) {
      yield { source, width, height };
      await new Promise(requestAnimationFrame);
    }
  } finally {
    source.close();
  }
}

export async function* cameraFrames(signal: AbortSignal): AsyncGenerator<Frame> {
  if (!isSecureContext) throw new Error('A camera needs a page on HTTPS or localhost.');
  const stream = await navigator.mediaDevices.getUserMedia({ video: { facingMode: 'user' } });
  const release = (): void => {
    for (const track of stream.getTracks()) track.stop();
  };
  signal.addEventListener('abort', release);
  try {
    const source = document.createElement('video');
    await Object.assign(source, { srcObject: stream, muted: true, playsInline: true }).play();
    while (!signal.aborted) {
      await new Promise((resolve, reject) => {
        source.requestVideoFrameCallback(resolve);
        source.onended = () => {
          reject(new Error('It has been disconnected.'));
        };
      });
      yield { source, width: source.videoWidth, height: source.videoHeight };
    }
  } finally {
    release();
  }
}
