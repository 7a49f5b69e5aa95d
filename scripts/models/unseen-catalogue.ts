// Models that are timed only to check that tuning carries over. This file also runs in the browser.
import type { CatalogueEntry } from './catalogue.ts';
import { image, portrait, sentences, uniform } from './inputs.ts';

/** As for int8 MiniLM. See `agreesWithPeer`. */
const ROUNDED = { tolerance: 0.05 };

function exported(feeds: CatalogueEntry['feeds']): CatalogueEntry {
  return { source: { from: 'export_unseen.py' }, peer: 'onnxruntime-web', feeds };
}

function vision(...size: [number, number]): CatalogueEntry {
  return exported(() => ({ image: image(portrait, { size, layout: 'NCHW', range: [-1, 1] }) }));
}

function tinyMl(file: string, side: number, white: number): CatalogueEntry {
  return {
    source: { from: 'float_boundary.py', file: `${file}.tflite` },
    peer: 'LiteRT',
    feeds: () => ({
      image: image(portrait, { size: [side, side], layout: 'NHWC', range: [0, white] }),
    }),
    ...ROUNDED,
  };
}

export const UNSEEN_CATALOGUE = {
  'efficientnet-b0': vision(224, 224),
  'shufflenet-v2': vision(224, 224),
  squeezenet: vision(227, 227),
  'regnet-y': vision(200, 264),
  unet: vision(136, 200),
  'deit-tiny': vision(224, 224),
  'mnasnet-qdq': { ...vision(192, 192), ...ROUNDED },
  'distilbert-int8': { ...exported(() => sentences([77])), ...ROUNDED },
  'electra-4-bit': exported(() => sentences([45])),
  'gru-denoiser': exported(() => ({ spectrum: uniform(1, 1, 161), state: uniform(2, 1, 200) })),
  'wake-words-int8': tinyMl('vww_96_int8', 96, 1),
  'cifar-resnet-int8': tinyMl('pretrainedResnet_large_int8', 32, 255),
} satisfies Record<string, CatalogueEntry>;
