import { inspectModel, loadModel, type Model, type Result } from 'lanewise';

import { formatTime } from '../../../cli/format.ts';
import { measure, timed } from '../../../cli/measure.ts';
import { freeDimensions, sampleFeeds } from '../../../cli/sample-feeds.ts';
import { button, byId, onFiles } from '../dom.ts';
import { download, HAND_LANDMARKS, MINILM, SELFIE_SEGMENTATION } from '../files.ts';
import { loadingIn, type Task, Tasks } from '../tasks.ts';
import { type ModelFiles, PEERS } from './peers.ts';
import { raceAgainst } from './race.ts';
import { addFact, showContents, showDimensions, showPorts, showRun } from './report.ts';

const SAMPLES = {
  'Selfie segmentation, 249 kB': SELFIE_SEGMENTATION,
  'Hand landmarks, 5.5 MB': HAND_LANDMARKS,
  'MiniLM int8, 23 MB': MINILM,
};

const tasks = new Tasks(byId('model-status'));
const form = byId('trials', HTMLFormElement);

let current: Model | undefined;

async function open(name: string, files: ModelFiles, task: Task): Promise<void> {
  const loading = loadingIn(task, name);
  byId('report').hidden = true;
  await current?.dispose();
  const bytes = await files.model.arrayBuffer();
  // This comes first, so that a model which is then refused is still shown.
  const contents = await inspectModel(bytes);
  task.signal.throwIfAborted();
  showContents(name, contents);

  const { externalData } = files;
  const [model, milliseconds] = await timed(() => loadModel(bytes, { ...loading, externalData }));
  current = model;
  addFact('Loaded in', formatTime(milliseconds));
  showPorts(model);
  const readDimensions = showDimensions(freeDimensions(model.inputs));
  const makeFeeds = () => sampleFeeds(model.inputs, { dimensions: readDimensions() });

  form.onsubmit = (event) => {
    event.preventDefault();
    tasks.start('Could not run the model', async ({ signal, report }) => {
      report('Running…');
      const feeds = makeFeeds();
      const results = await model.run<Record<string, Result>>(feeds, { signal });
      showRun(results, await measure(model, feeds, { signal }));
    });
  };
  byId('race').onclick = () => {
    if (!form.reportValidity()) return;
    tasks.start('Could not race', async (race) =>
      raceAgainst(PEERS[contents.format], model, files, makeFeeds(), race),
    );
  };
  form.hidden = false;
}

function openSample(url: string): void {
  const name = url.slice(url.lastIndexOf('/') + 1);
  tasks.start(`Could not load ${name}`, async (task) => {
    const { onProgress } = loadingIn(task, name);
    const { body, headers } = await download(url, task.signal);
    // A compressed response states its length before unpacking.
    const total = headers.has('content-encoding') ? null : Number(headers.get('content-length'));
    let loaded = 0;
    const counter = new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, stream) {
        onProgress({ phase: 'download', loaded: (loaded += chunk.length), total });
        stream.enqueue(chunk);
      },
    });
    const model = await new Response(body?.pipeThrough(counter)).blob();
    await open(name, { model, externalData: {} }, task);
  });
}

export function startModel(): void {
  onFiles(byId('model'), byId('model-file', HTMLInputElement), (first, all) => {
    const model = all.find(({ name }) => /\.(onnx|tflite)$/i.test(name)) ?? first;
    const others = all.filter((file) => file !== model);
    const externalData = Object.fromEntries(others.map((file) => [file.name, file]));
    tasks.start(`Could not load ${model.name}`, (task) =>
      open(model.name, { model, externalData }, task),
    );
  });
  for (const [label, url] of Object.entries(SAMPLES)) {
    byId('samples').append(
      button(label, () => {
        openSample(url);
      }),
    );
  }
}
