export { openPatch } from './open';
export { workOf } from './work';
