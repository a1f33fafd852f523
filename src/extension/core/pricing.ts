import type { Usage } from '../../protocol/wire';

/** The dollars that a model call cost. Undefined when the model has no price. */
export type Pricing = (model: string, usage: Usage) => number | undefined;
