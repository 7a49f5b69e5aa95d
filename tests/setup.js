import { init } from 'lanewise';

await init({ simd: SIMD });
