import type { Feature } from '../../core/feature';
import { globTool } from './glob';
import { grepTool } from './grep';
import { ripgrep } from './ripgrep';

export function searchFeature(program: string): Feature {
  const search = ripgrep(program);
  return { tools: [globTool(search), grepTool(search)] };
}
