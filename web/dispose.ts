/**
 * The key that `using` calls. On an engine without it, the one that compilers of `using` fall back
 * on: a missing symbol would otherwise name a method "undefined".
 */
export const DISPOSE: typeof Symbol.dispose = ((Symbol as Partial<SymbolConstructor>).dispose ??
  Symbol.for('Symbol.dispose')) as typeof Symbol.dispose;

/** The same for `await using`. */
export const ASYNC_DISPOSE: typeof Symbol.asyncDispose = ((Symbol as Partial<SymbolConstructor>)
  .asyncDispose ?? Symbol.for('Symbol.asyncDispose')) as typeof Symbol.asyncDispose;
