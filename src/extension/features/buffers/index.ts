import type { Feature } from '../../core/feature';
import { isInside, shortPath } from '../../core/paths';
import { withNote } from '../../core/tool';

const MAX_NAMED = 10;

/** The file tools see unsaved buffers, and commands see the disk. This tells the model when that matters. */
export function buffersFeature(): Feature {
  return {
    afterRun(outcome, { effects }, agent) {
      const ran = effects.some(({ kind }) => kind === 'exec');
      const wrote = new Set(effects.flatMap((effect) => (effect.kind === 'write' ? effect.path : [])));
      const notebook = effects.find((each) => each.kind === 'read' && /\.ipynb$/i.test(each.path));
      if (notebook && 'path' in notebook && agent.conversation.files.unsaved().has(notebook.path))
        return withNote(outcome, 'The notebook is unsaved: its cells are current, and its outputs as last saved.');
      if (!ran && !wrote.size) return outcome;
      const names = [...agent.conversation.files.unsaved().keys()]
        .filter((path) => (ran ? agent.roots.some((root) => isInside(path, root)) : wrote.has(path)))
        .filter((path) => agent.judgeRead(path).verdict !== 'deny')
        .slice(0, MAX_NAMED)
        .map((path) => shortPath(path, agent.roots));
      if (!names.length) return outcome;
      return withNote(
        outcome,
        `Unsaved in the editor: ${names.join(', ')}. Commands see the older version on disk until the user saves.`,
      );
    },
  };
}
