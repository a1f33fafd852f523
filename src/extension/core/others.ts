import type { Agent } from './agent';

/** While another agent is at work, the end of this one's turn is not the end of the task. */
export function othersWork(agent: Agent): boolean {
  return [...agent.conversation.agents.values()].some((each) => each !== agent && each.running);
}
