import { openStore } from './adapters/store/conversation-store';
import { projectFolder } from './adapters/store/project';
import { type Commands, composeCommands } from './compose/commands';
import { composeComposer } from './compose/composer';
import { type Endurance, composeEndurance, historyOf } from './compose/endurance';
import { type Safety, composeSafety } from './compose/safety';
import { type Undo, composeUndo } from './compose/undo';
import { Conversation } from './core/conversation';
import type { Feature } from './core/feature';
import { buffersFeature } from './features/buffers';
import type { Composer } from './features/composer';
import { filesFeature } from './features/files';
import { languageFeature } from './features/language';
import { notebooksFeature, renderIfNotebook } from './features/notebooks';
import { promptFeature } from './features/prompt';
import { questionsFeature } from './features/questions';
import { searchFeature } from './features/search';
import { titlesFeature } from './features/titles';
import { todosFeature } from './features/todos';
import type { Host } from './host';

/** A conversation, and the parts of it that a host shows or drives directly. */
export interface Session {
  conversation: Conversation;
  safety: Safety;
  commands: Commands;
  endurance: Endurance;
  undo: Undo;
  composer: Composer;
}

/** Opens the stored conversation `id`, or a new one. */
export function compose(host: Host, id?: string): Session {
  const { roots, model, attended } = host;
  const safety = composeSafety(host);
  const commands = composeCommands(host, safety.policy);
  const endurance = composeEndurance(host);
  const undo = composeUndo(host, safety.policy);
  const features: Feature[] = [
    promptFeature(),
    ...endurance.features,
    filesFeature(renderIfNotebook),
    notebooksFeature(),
    buffersFeature(),
    ...(host.language ? [languageFeature(host.language)] : []),
    searchFeature(host.ripgrep),
    ...commands.features,
    todosFeature(),
    questionsFeature(),
    ...safety.features,
    ...undo.features,
    { recap: () => ({ files: undo.filesChangedInTurn() }) },
    ...(host.titles ? [titlesFeature((each, title) => historyOf(host).suggestTitle(each, title))] : []),
  ];
  const store = openStore(projectFolder(host.home, roots[0]), id);
  const defaults = { ...host.defaults, mode: safety.mode };
  const conversation = new Conversation({ store, roots, model, files: undo.files, features, defaults, attended });
  for (const feature of features) feature.opened?.(conversation.lead);
  return { conversation, safety, commands, endurance, undo, composer: composeComposer(host, conversation.lead, undo) };
}
