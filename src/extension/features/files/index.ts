import type { Feature } from '../../core/feature';
import { editTool } from './edit';
import { readTool } from './read';
import { writeTool } from './write';

export function filesFeature(): Feature {
  return { tools: [readTool, writeTool, editTool] };
}
