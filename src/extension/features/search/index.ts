import type { Feature } from '../../core/feature';
import { globTool } from './glob';
import { grepTool } from './grep';
import { Ripgrep } from './ripgrep';

export function searchFeature(program: string): Feature {
  const ripgrep = new Ripgrep(program);
  return { tools: [globTool(ripgrep), grepTool(ripgrep)] };
}
