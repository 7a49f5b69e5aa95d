// What long tasks need in order to be stopped.

import { invalidArgument, show } from './errors.ts';

/** @internal How long work goes on before it lets the event loop turn. */
export const SLICE_MILLISECONDS = 10;

/** @internal Begins a call that takes a signal: throws if that is no signal, or is aborted. */
export function checkSignal(signal: AbortSignal | null | undefined): void {
  if (signal === undefined || signal === null) return;
  if (typeof signal.throwIfAborted !== 'function') {
    invalidArgument(`signal: expected an AbortSignal, got ${show(signal)}`);
  }
  signal.throwIfAborted();
}

const listenersOf = new WeakMap<AbortSignal, Set<() => void>>();

/**
 * @internal Calls `listener` at an abort that is yet to come, unless the returned function is called
 * first. A signal gets one listener of ours however many calls share it, since Node warns of more.
 */
export function onAbort(signal: AbortSignal | undefined, listener: () => void): () => void {
  if (!signal) return () => undefined;
  const listeners = listenersOf.get(signal) ?? new Set();
  if (!listenersOf.has(signal)) {
    listenersOf.set(signal, listeners);
    signal.addEventListener('abort', () => {
      for (const each of listeners) each();
    });
  }
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** @internal Settles as `task` does, or rejects with the signal's reason if that comes first. */
export function untilAborted<Outcome>(
  task: Promise<Outcome>,
  signal: AbortSignal | undefined,
): Promise<Outcome> {
  if (!signal) return task;
  return new Promise((resolve, reject) => {
    const stop = (): void => {
      reject(signal.reason as Error);
    };
    if (signal.aborted) stop();
    void task.then(resolve, reject).then(onAbort(signal, stop));
  });
}

/**
 * @internal Lets the event loop turn, and throws if `signal` was aborted meanwhile. A timer would
 * wait 4 ms, and a second or more in a hidden tab.
 */
export async function nextTurn(signal?: AbortSignal): Promise<void> {
  const { port1, port2 } = new MessageChannel();
  await new Promise((resolve) => {
    port1.onmessage = resolve;
    port2.postMessage(null);
  });
  port1.close();
  signal?.throwIfAborted();
}
