import type { Reply } from '../../protocol/wire';
import type { Agent } from './agent';
import type { ModelRequest } from './model';

interface Question extends Partial<Pick<ModelRequest, 'model' | 'effort' | 'maxTokens' | 'webSearch'>> {
  system: string;
  text: string;
  /** It fails at a spending cap, where it would otherwise ask the person. */
  optional?: boolean;
}

/** One masked message to the small model, or to `model`, with no tools and none of the conversation. */
export function askSmallModel(
  purpose: string,
  { model, text, optional, ...fields }: Question,
  agent: Agent,
  signal: AbortSignal,
): Promise<Reply> {
  const request: ModelRequest = {
    ...fields,
    model: model ?? agent.conversation.model.smallModel(agent.choices.model),
    tools: [],
    messages: [{ role: 'user', content: agent.screen(text) }],
  };
  return agent.aside(purpose, request, signal, { optional });
}
