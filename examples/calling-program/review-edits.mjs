// Gives Reins one task, and answers for the person: edits under src/ are accepted, and all else is rejected.
//
//   node review-edits.mjs "Fix the failing tests"
import { spawn } from 'node:child_process';
import { resolve, sep } from 'node:path';
import { createInterface } from 'node:readline';

const reins = spawn('reins', ['--input-format', 'stream-json'], { stdio: ['pipe', 'pipe', 'inherit'] });
const send = (line) => reins.stdin.writable && reins.stdin.write(`${JSON.stringify(line)}\n`);
reins.on('close', (code) => (process.exitCode = code ?? 1));

function answerTo({ request, decision }) {
  const isFine = request.kind === 'edit' && request.diff.path.startsWith(resolve('src') + sep) && !decision.warnings;
  return isFine ? { kind: 'accept' } : { kind: 'reject', note: 'Only files under src/ may change.' };
}

for await (const text of createInterface({ input: reins.stdout })) {
  const line = JSON.parse(text);
  if (line.type === 'hello') {
    if (line.version !== 1) throw new Error(`This program does not know version ${line.version}.`);
    send({ type: 'message', text: process.argv[2] });
  } else if (line.type === 'proposal') send({ type: 'answer', proposal: line.id, answer: answerTo(line.proposal) });
  else if (line.type === 'end' && line.agent === 'lead') reins.stdin.end();
  else if (line.type === 'error') {
    console.error(line.message);
    reins.stdin.end();
    // A tool's result has the same type, and an `id`.
  } else if (line.type === 'result' && !line.id) console.log(line.result);
}
