import type { Feature } from '../../core/feature';
import { editTool } from './edit';
import { ChangeWatch, filesInHand } from './in-hand';
import type { Renderer } from './quote';
import { readTool } from './read';
import { writeTool } from './write';

export function filesFeature(render: Renderer): Feature {
  const watch = new ChangeWatch();
  return {
    tools: [readTool(render), writeTool, editTool],
    beforeStep: (agent) => watch.tellChanges(agent),
    restate: (agent) => filesInHand(render, agent),
  };
}
