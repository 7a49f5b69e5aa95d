import { loadModel, type Model } from 'lanewise';

import { formatTime } from '../../../cli/format.ts';
import { byId, element, onFiles } from '../dom.ts';
import { download, SELFIE_SEGMENTATION } from '../files.ts';
import { loadingIn, type Task, Tasks } from '../tasks.ts';
import { contextOf, cutOut } from './cutout.ts';
import { cameraFrames, type Frame, photoFrames } from './frames.ts';

/** How many of the latest frames the figures are taken from. */
const WINDOW = 30;

const tasks = new Tasks(byId('background-status'));
const stage = byId('stage');
const camera = byId('camera');
const layer = (id: string) => contextOf(byId(id, HTMLCanvasElement));
const [backdrop, cutout, original] = [layer('backdrop'), layer('cutout'), layer('original')];

let model: Model | undefined;

function draw({ source, width, height }: Frame): void {
  for (const { canvas } of [backdrop, cutout, original]) {
    if (canvas.width !== width || canvas.height !== height) {
      Object.assign(canvas, { width, height });
    }
  }
  stage.style.setProperty('--aspect', String(width / height));
  for (const context of [original, backdrop]) {
    context.globalCompositeOperation = 'copy';
    context.drawImage(source, 0, 0, width, height);
  }
}

async function play(task: Task, frames: AsyncIterable<Frame>): Promise<void> {
  const ready = (model ??= await loadModel(SELFIE_SEGMENTATION, loadingIn(task, 'the model')));
  const recent: { end: number; inModel: number }[] = [];
  task.report('Waiting for the picture…');
  for await (const frame of frames) {
    task.signal.throwIfAborted();
    task.settle();
    draw(frame);
    const inModel = await cutOut(ready, original.canvas, cutout);
    const end = performance.now();
    if (recent.push({ end, inModel }) > WINDOW) recent.shift();
    const elapsed = end - (recent[0]?.end ?? end);
    const total = recent.reduce((sum, one) => sum + one.inModel, 0);
    if (elapsed > 0) {
      byId('frame-rate').textContent = ((1000 * (recent.length - 1)) / elapsed).toFixed(0);
    }
    byId('frame-time').textContent = formatTime(total / recent.length);
  }
}

function showLive(isLive: boolean): void {
  stage.classList.toggle('live', isLive);
  camera.textContent = isLive ? 'Stop the camera' : 'Use my camera';
}

function playCamera(task: Task): Promise<void> {
  showLive(true);
  task.signal.addEventListener('abort', () => {
    showLive(false);
  });
  return play(task, cameraFrames(task.signal));
}

function save(): void {
  const href = cutout.canvas.toDataURL();
  Object.assign(element('a', ''), { href, download: 'cut-out.png' }).click();
}

export function startBackground(): void {
  const panel = byId('background');
  const split = byId('split', HTMLInputElement);
  const isLive = (): boolean => stage.classList.contains('live');

  camera.addEventListener('click', () => {
    if (isLive()) tasks.stop();
    else tasks.start('Could not use the camera', playCamera);
  });
  panel.addEventListener('leave', () => {
    if (isLive()) tasks.stop();
  });
  onFiles(panel, byId('photo', HTMLInputElement), (photo) => {
    tasks.start(`Could not use ${photo.name}`, (task) => play(task, photoFrames(photo)));
  });
  byId('backdrops').addEventListener('change', ({ target }) => {
    stage.dataset.backdrop = (target as HTMLInputElement).value;
  });
  split.addEventListener('input', () => {
    stage.style.setProperty('--split', `${split.value}%`);
  });
  byId('save').addEventListener('click', save);

  tasks.start('Could not show the sample', async (task) => {
    const photo = await download('astronaut.jpg', task.signal);
    await play(task, photoFrames(await photo.blob()));
  });
}
