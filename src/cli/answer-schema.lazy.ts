// `--json-schema`: the final reply is JSON that fits a schema.
import { readFileSync } from 'node:fs';
import { Ajv, type ValidateFunction } from 'ajv';
import { Ajv2019 } from 'ajv/dist/2019.js';
import { Ajv2020 } from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import { parseSettings, settingsText } from '../extension/adapters/settings/parse';
import { errorCode, messageOf } from '../extension/core/errors';
import type { Feature } from '../extension/core/feature';
import { clip } from '../extension/core/text/clip';
import instruction from './answer-schema.md';

const MAX_RETRIES = 3;
const MAX_SCHEMA_LENGTH = 200_000;
const MAX_FAULTS = 20;

function textOf(file: string): string {
  try {
    return settingsText(readFileSync(file));
  } catch (error) {
    const why = errorCode(error) === 'ENOENT' ? 'there is no such file' : messageOf(error);
    throw new Error(`--json-schema takes a JSON object or a file, and "${clip(file, 200)}" is neither: ${why}.`, {
      cause: error,
    });
  }
}

function compile({ $schema: draft, $async: _, ...schema }: Record<string, unknown>): ValidateFunction {
  const named = typeof draft === 'string' ? draft : '';
  const dialects = named.includes('draft-0') ? [Ajv] : named.includes('2019') ? [Ajv2019] : [Ajv2020, Ajv];
  let fault: unknown;
  for (const Dialect of dialects) {
    // The standard lets a schema carry keywords and formats of its own.
    const ajv = new Dialect({
      allErrors: true,
      strict: false,
      logger: false,
      ownProperties: true,
      multipleOfPrecision: 9,
    });
    addFormats(ajv);
    try {
      return ajv.compile(schema);
    } catch (error) {
      fault ??= error;
    }
  }
  throw new Error(
    `--json-schema is not a valid schema: ${clip(messageOf(fault).replace(/^schema is invalid: /, ''), 1000)}`,
  );
}

export class AnswerSchema {
  readonly #schema: string;
  readonly #validate: ValidateFunction;

  /** Takes the schema or the name of its file, and throws for one that cannot be used. */
  constructor(given: string) {
    const isInline = /^\s*[{[]/.test(given);
    const text = isInline ? given : textOf(given);
    if (!text.trim()) throw new Error(`The schema ${given} is empty.`);
    if (text.length > MAX_SCHEMA_LENGTH) throw new Error('The schema has over 200,000 characters.');
    const { json, problem } = parseSettings(text, isInline ? '--json-schema' : given);
    if (problem) throw new Error(problem);
    this.#validate = compile(json);
    this.#schema = JSON.stringify(json);
  }

  /** The JSON in a reply as the model wrote it, or what is wrong with it. */
  read(reply: string): { json: string; fault?: undefined } | { json?: undefined; fault: string } {
    const blocks = [...reply.matchAll(/^```\w*\r?\n(.*?)^```[ \t]*$/gms)];
    const json = ((blocks.length === 1 && blocks[0]?.[1]) || reply).trim();
    try {
      if (this.#validate(JSON.parse(json))) return { json };
    } catch (error) {
      return { fault: `It is not one JSON value: ${messageOf(error)}` };
    }
    const faults = (this.#validate.errors ?? []).slice(0, MAX_FAULTS).map(({ instancePath, message, params }) => {
      const detail =
        params.additionalProperty ?? params.unevaluatedProperty ?? params.allowedValues ?? params.allowedValue;
      const place = clip(instancePath, 200) || 'The value';
      return `${place} ${message}${detail === undefined ? '' : `: ${clip(JSON.stringify(detail), 500)}`}`;
    });
    return { fault: faults.join('\n') };
  }

  /** Sends the lead back while its `reply` does not fit. */
  feature(reply: () => string): Feature {
    const request = `${instruction.trim()}\n${this.#schema}`;
    let isTold = false;
    let retries = 0;
    return {
      beforeStep(agent) {
        if (agent.parent || isTold) return;
        isTold = true;
        agent.tell(request);
      },
      restate: ({ parent }) => (parent ? [] : [{ type: 'text', text: `<reins>${request}</reins>` }]),
      beforeStop: (agent) => {
        const { fault } = agent.parent || !isTold ? {} : this.read(reply());
        if (!fault) return;
        if (++retries > MAX_RETRIES)
          throw new Error(`The answer does not fit the schema after ${MAX_RETRIES} retries.\n${fault}`);
        agent.notify({
          level: 'info',
          text: `The answer does not fit the schema. Retry ${retries} of ${MAX_RETRIES}.`,
          detail: fault,
        });
        agent.tell(`Your reply does not fit the schema.\n${fault}\nReply again with the whole JSON alone.`, {
          quiet: false,
        });
      },
      afterTurn(_end, { parent }) {
        if (!parent) retries = 0;
      },
    };
  }
}
