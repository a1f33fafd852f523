import type { Feature } from '../../core/feature';
import type { Web } from '../../core/web';
import { type Media, webFetch } from './fetch';
import { webSearch } from './search';

export function webFeature(web: Web, media: Media): Feature {
  const tools = [webFetch(web, media), webSearch];
  return { deferred: () => tools };
}
