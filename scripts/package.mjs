import { main } from './lib/run.mjs';
import { buildVsix } from './lib/vsix.mjs';

await main(buildVsix);
