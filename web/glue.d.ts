// The build writes these modules. `CreateCore` in core.ts is their real type.
declare module '*.cjs' {
  const createCore: unknown;
  export default createCore;
}
