import { fstatSync } from 'node:fs';
import { decode } from '../extension/adapters/disk/encoding';
import { MAX_MESSAGE_LENGTH } from '../protocol/attachments';
import { progress } from './report';

/** A parent process often leaves stdin open without meaning to write to it. */
const FIRST_BYTE_MS = 3000;

/** The prompt from the command line, followed by whatever is piped in. */
export async function readPrompt(argument: string): Promise<string> {
  const stats = fstatSync(0);
  const piped = stats.isFIFO() || stats.isFile() || stats.isSocket();
  const prompt = [argument, piped ? await readStdin(Boolean(argument)) : ''].filter((part) => part.trim()).join('\n\n');
  if (!prompt) throw new Error('Give a prompt: reins -p "fix the failing tests". See reins --help.');
  return prompt;
}

async function readStdin(optional: boolean): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  await new Promise<void>((resolve, reject) => {
    const giveUp = () => {
      progress('Nothing came on stdin within 3 s, so it is ignored. Add < /dev/null to skip this wait.');
      resolve();
    };
    const timer = optional ? setTimeout(giveUp, FIRST_BYTE_MS) : undefined;
    process.stdin.on('error', reject);
    process.stdin.on('data', (chunk: Buffer) => {
      clearTimeout(timer);
      chunks.push(chunk);
      size += chunk.length;
      if (size > 4 * MAX_MESSAGE_LENGTH)
        reject(new Error('The text on stdin is over 4 MB. Save it as a file and name that.'));
    });
    process.stdin.on('end', () => {
      clearTimeout(timer);
      resolve();
    });
  }).finally(() => process.stdin.destroy());
  const input = await decode(Buffer.concat(chunks));
  if (!input) throw new Error('The data on stdin is binary, not text.');
  return input.text.replaceAll('\r\n', '\n');
}
