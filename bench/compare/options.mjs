import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { root, say, SetupError } from '../../scripts/lib/run.mjs';
import { agents } from './agents/index.mjs';
import { scenarios } from './scenarios/index.mjs';

const OPTIONS = {
  harness: { type: 'string', default: 'reins,floor,claude,claude-sandbox,pi' },
  scenario: { type: 'string', default: Object.keys(scenarios).join() },
  runs: { type: 'string', default: '3' },
  json: { type: 'string', default: join(root, '.cache/bench.json') },
  model: { type: 'string' },
  peers: { type: 'string', default: join(root, '.cache/peers') },
  'newer-node': { type: 'string' },
  tree: { type: 'string' },
  words: { type: 'string', default: 'HEAD_part17x,HEAD_part4211x,TAIL_part9001x,TAIL_part19999x' },
  latency: { type: 'string', default: '20' },
  timeout: { type: 'string', default: '180' },
  keep: { type: 'boolean', default: false },
  'skip-build': { type: 'boolean', default: false },
};

function parse() {
  try {
    return parseArgs({ options: OPTIONS }).values;
  } catch (error) {
    throw new SetupError(`${error.message}\nThe options are in bench/compare/README.md.`);
  }
}

function namesIn(list, known) {
  const names = list.split(',');
  const unknown = names.find((name) => !Object.hasOwn(known, name));
  if (unknown !== undefined) throw new SetupError(`"${unknown}" is not one of ${Object.keys(known).join(', ')}.`);
  return names;
}

function wholeNumber(values, name, least) {
  const value = Number(values[name]);
  if (!Number.isInteger(value) || value < least) throw new SetupError(`--${name} takes a whole number from ${least}.`);
  return value;
}

export const needsNewerNode = (name) => agents[name].peer?.node > parseInt(process.versions.node);

export function readOptions() {
  const values = parse();
  const harnesses = namesIn(values.harness, agents).filter((name) => {
    if (values['newer-node'] || !needsNewerNode(name)) return true;
    say(`Leaving out ${name}, which needs Node ${agents[name].peer.node}. Name one with --newer-node to measure it.`);
    return false;
  });
  return {
    ...values,
    harnesses,
    scenarios: namesIn(values.scenario, scenarios),
    runs: wholeNumber(values, 'runs', 1),
    latency: wholeNumber(values, 'latency', 0),
    timeout: wholeNumber(values, 'timeout', 1),
  };
}
