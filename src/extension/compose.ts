import { openStore } from './adapters/store/conversation-store';
import type { ReadAhead } from './adapters/store/log-file';
import { projectFolder } from './adapters/store/project';
import { type Commands, composeCommands } from './compose/commands';
import { composeComposer } from './compose/composer';
import { composeDelivery } from './compose/delivery';
import { composeDoctor } from './compose/doctor';
import { type Endurance, composeEndurance, historyOf } from './compose/endurance';
import { type Extensions, composeExtensions } from './compose/extensions';
import { type Knowledge, composeKnowledge } from './compose/knowledge';
import { optional } from './compose/mechanisms';
import { composeObservation } from './compose/observation';
import { type Parallel, composeParallel } from './compose/parallel';
import { composeProof } from './compose/proof';
import { composeRemote } from './compose/remote';
import { type Safety, composeSafety } from './compose/safety';
import { type Teamwork, composeTeamwork } from './compose/teamwork';
import { type Undo, composeUndo } from './compose/undo';
import { Conversation } from './core/conversation';
import type { Feature } from './core/feature';
import { personalValues } from './core/personal';
import { buffersFeature } from './features/buffers';
import type { Composer } from './features/composer';
import { filesFeature } from './features/files';
import { languageFeature } from './features/language';
import { notebooksFeature, renderIfNotebook } from './features/notebooks';
import { planFeature } from './features/plan';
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
  knowledge: Knowledge;
  extensions: Extensions;
  teamwork: Teamwork;
  parallel: Parallel;
  composer: Composer;
}

/** Opens the stored conversation `id`, or a new one. */
export function compose(host: Host, id?: string, ahead?: ReadAhead): Session {
  const { roots, model, attended } = host;
  const safety = composeSafety(host);
  const delivery = composeDelivery();
  const remote = composeRemote(host, safety, delivery.deliver);
  const commands = composeCommands(host, safety.policy, safety.settings, remote);
  const extensions = composeExtensions(host, { safety });
  const parallel: Parallel = composeParallel(host, {
    safety,
    commands,
    costs: () => endurance.costs(),
    agents: (lead) => teamwork.running(lead),
  });
  const teamwork = composeTeamwork(host, {
    safety,
    commands,
    isolation: parallel.isolation,
    objection: (...args) => knowledge.objection(...args),
    usdOf: (agent) => endurance.usdOf(agent),
  });
  const knowledge = composeKnowledge(host, {
    safety,
    commands,
    callServer: extensions.callServer,
    inventories: [teamwork.inventory, extensions.inventory],
  });
  const endurance = composeEndurance(host, safety.settings, knowledge.instructions);
  const undo = composeUndo(host, safety.policy);
  const proof = composeProof(host, { safety, undo });
  const name = (named: string, title: string) => {
    historyOf(host).suggestTitle(named, title);
    host.named?.();
  };
  const features: Feature[] = [
    { commands: () => host.slashCommands ?? [] },
    composeDoctor(host, safety, commands),
    ...composeObservation(host, safety),
    ...knowledge.features,
    ...endurance.features,
    filesFeature(renderIfNotebook),
    ...optional(host, 'notebooks', notebooksFeature()),
    buffersFeature(),
    ...(host.language ? [languageFeature(host.language)] : []),
    ...optional(host, 'search', searchFeature(host.ripgrep)),
    ...commands.features,
    ...optional(host, 'todos', todosFeature()),
    ...optional(host, 'questions', questionsFeature()),
    ...teamwork.features,
    ...parallel.features,
    ...delivery.features,
    ...extensions.features,
    ...safety.features,
    ...undo.features,
    remote.feature,
    ...proof.features,
    planFeature({
      modes: () => safety.modes(),
      model: () => personalValues(safety.settings, 'planModel').find((each) => typeof each === 'string'),
      startAfresh: endurance.startAfresh,
      evidence: (agent) => proof.summary(agent),
    }),
    { recap: ({ parent }) => (parent ? {} : { files: undo.filesChangedInTurn() }) },
    ...(host.named ? [titlesFeature(name)] : []),
    knowledge.last,
    ...(host.features ?? []),
  ];
  const store = openStore(projectFolder(host.home, roots[0]), id, ahead);
  const defaults = { ...host.defaults, mode: safety.mode };
  const conversation = new Conversation({
    store,
    roots,
    model,
    dist: host.dist,
    files: undo.files,
    features,
    defaults,
    attended,
  });
  for (const feature of features) feature.opened?.(conversation.lead);
  const composer = composeComposer(host, conversation.lead, undo);
  return { conversation, safety, commands, endurance, undo, knowledge, extensions, teamwork, parallel, composer };
}
