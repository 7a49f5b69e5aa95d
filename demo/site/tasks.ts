import type { LoadProgress } from 'lanewise';

import { formatBytes } from '../../cli/format.ts';
import { button, element } from './dom.ts';

/** One piece of a part's work. Its signal aborts when it fails, is stopped or is replaced. */
export interface Task {
  signal: AbortSignal;
  /** With no `fraction`, the progress is unknown. */
  report: (message: string, fraction?: number) => void;
  /** Hides the progress of a task that goes on. */
  settle: () => void;
}

/** Runs a part's tasks one at a time, and shows their progress and their failures. */
export class Tasks {
  readonly #box: HTMLElement;
  #current = new AbortController();

  constructor(box: HTMLElement) {
    this.#box = box;
  }

  stop(): void {
    this.#current.abort();
    this.#box.replaceChildren();
  }

  /** Stops the task before it. `failure` says what could not be done, should `work` throw. */
  start(failure: string, work: (task: Task) => Promise<void>): void {
    this.stop();
    const { signal } = (this.#current = new AbortController());
    const fail = (error: unknown): void => {
      if (signal.aborted) return;
      this.stop();
      const message = element('p', '', element('strong', '', `${failure}. `), messageOf(error));
      const retry = button('Try again', () => {
        this.start(failure, work);
      });
      this.#box.append(Object.assign(element('div', 'failure', message, retry), { role: 'alert' }));
      this.#box.scrollIntoView({ block: 'nearest' });
    };
    const [text, progress] = [element('p', ''), element('progress', '')];
    const stop = button('Stop', () => {
      fail('You stopped it.');
    });
    const busy = element('div', 'busy', text, stop, progress);
    const report = (message: string, fraction?: number): void => {
      text.textContent = progress.ariaLabel = message;
      if (fraction === undefined) progress.removeAttribute('value');
      else progress.value = fraction;
      if (!signal.aborted && !busy.isConnected) this.#box.append(busy);
    };
    const settle = (): void => {
      busy.remove();
    };
    work({ signal, report, settle }).then(settle, fail);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The options that make `loadModel` part of a task. */
export function loadingIn({ signal, report }: Task, name: string) {
  const onProgress = ({ phase, loaded, total }: LoadProgress): void => {
    if (phase === 'prepare') {
      report(`Preparing ${name}…`);
    } else if (total) {
      report(`Loading ${name}: ${formatBytes(loaded)} of ${formatBytes(total)}`, loaded / total);
    } else {
      report(`Loading ${name}: ${formatBytes(loaded)}`);
    }
  };
  report(`Loading ${name}…`);
  return { signal, onProgress };
}
