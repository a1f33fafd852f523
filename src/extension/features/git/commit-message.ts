import { textsIn } from '../../../protocol/wire';
import type { Agent } from '../../core/agent';
import type { Repositories } from '../../core/repositories';
import { askSmallModel } from '../../core/small-model';
import { clip } from '../../core/text/clip';
import { describeChange } from './describe-change';
import instructions from './commit-message.md';

export async function commitMessage(
  agent: Agent,
  repositories: Repositories,
  repository: string,
  signal: AbortSignal,
): Promise<string> {
  const change = await describeChange(agent, repositories, repository, 'index', signal);
  if (!change.total) throw new Error('Nothing is staged. Stage the change first.');
  if (!change.shown) throw new Error('Reins may not read any of the staged files.');
  const subjects = change.subjects.map((each) => clip(agent.mask(each), 200)).join('\n');
  const text = `<recent_subjects>\n${subjects}\n</recent_subjects>\n<change>\n${change.text}\n</change>`;
  const reply = await askSmallModel('commit message', { system: instructions.trim(), text }, agent, signal);
  const message = textsIn(reply.content).join('').trim();
  if (!message || reply.stop !== 'end_turn') throw new Error('The model did not write a commit message. Try again.');
  return agent.mask(message);
}
