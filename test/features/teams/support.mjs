import { execFileSync } from 'node:child_process';
import { call } from '../../support/api-server.mjs';

export const via = (name, input) => call('UseTool', { name, input });
export const task = (subject, more) => via('TaskCreate', { subject, ...more });
export const complete = (taskId) => via('TaskUpdate', { taskId, status: 'completed' });
export const briefOf = (name) => `You are on the team, ${name}.`;
export const teammate = (name, more) => via('Teammate', { name, description: 'Helps', prompt: briefOf(name), ...more });

/** All the text of a request's last message, tool results included. */
export const newsOf = ({ messages }) =>
  messages
    .at(-1)
    .content.flatMap((block) => block.content ?? block)
    .map(({ text }) => text)
    .join('\n');

/** A step for a teammate that makes `callsFor(id, subject)` for each task it is handed, and otherwise ends its turn. */
export const worker = (callsFor) => async (body) => {
  const [, id, subject] = /You have claimed this task.*\n#(\d+) (.*) \[/.exec(newsOf(body)) ?? [];
  return id ? { calls: await callsFor(Number(id), subject) } : { say: 'Ready.' };
};

/** Makes the folder a repository with one commit. */
export function commit(cwd) {
  const who = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
  for (const args of [
    ['init', '-q'],
    ['add', '.'],
    ['commit', '-qm', 'Start'],
  ])
    execFileSync('git', [...who, ...args], { cwd, env: { PATH: process.env.PATH } });
}
