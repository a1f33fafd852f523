// The programs that can be measured. Each one says:
//   title              its name in the chart
//   peer               for a peer: the folder, name and version of its package, and in `node` the oldest Node for it
//   own                for one of ours: its files and version
//   launch(job)        { command, args, env, homeFiles? } for { modules, baseUrl, apiKey, prompt, model }
//   calls              its own { name, input } for each neutral call: read, search, shell and edit
//   finish(summary)    its closing turn, if plain text does not end a run
import { claude, claudeSandbox } from './claude.mjs';
import { cline } from './cline.mjs';
import { floor } from './floor.mjs';
import { opencode } from './opencode.mjs';
import { pi } from './pi.mjs';
import { reins } from './reins.mjs';

export const agents = { reins, floor, claude, 'claude-sandbox': claudeSandbox, pi, cline, opencode };
