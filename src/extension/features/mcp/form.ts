import type { ElicitResult, PrimitiveSchemaDefinition } from '@modelcontextprotocol/client';
import type { Question } from '../../../protocol/approvals';

const EMPTY = 'Leave empty';
const YES_NO = [
  { label: 'Yes', value: true },
  { label: 'No', value: false },
];

type Value = NonNullable<ElicitResult['content']>[string];

/** One field of a form that a server wants filled in. */
export interface Field {
  question: Question;
  /** Undefined for a field left empty. Throws what is wrong with the answer. */
  read(answer: string): Value | undefined;
}

function choicesOf(schema: PrimitiveSchemaDefinition): { label: string; value: string | boolean }[] {
  if (schema.type === 'boolean') return YES_NO;
  const { enum: values, enumNames, oneOf, anyOf } = Object(schema.type === 'array' ? schema.items : schema);
  const titled: { const: string; title: string }[] | undefined = oneOf ?? anyOf;
  if (titled) return titled.map((each) => ({ label: each.title, value: each.const }));
  return ((values ?? []) as string[]).map((value, index) => ({ label: enumNames?.[index] ?? value, value }));
}

function within(amount: number, least: number | undefined, most: number | undefined, unit = ''): void {
  if (least !== undefined && amount < least) throw new Error(`Give at least ${least}${unit}.`);
  if (most !== undefined && amount > most) throw new Error(`Give at most ${most}${unit}.`);
}

export function fieldOf(name: string, schema: PrimitiveSchemaDefinition, required: boolean): Field {
  const choices = choicesOf(schema);
  const isDefault = (value: unknown) => [schema.default].flat().some((each) => each === value);
  const offered =
    choices.length || !schema.default?.toString()
      ? choices
      : [{ label: String(schema.default), value: schema.default }];
  const options = offered.map(({ label, value }) => ({
    label,
    ...(isDefault(value) && { description: 'The default' }),
  }));
  const question = {
    header: schema.title ?? name,
    question: schema.description ?? schema.title ?? name,
    options: required ? options : [...options, { label: EMPTY }],
    multiSelect: schema.type === 'array',
  };

  function read(answer: string): Value | undefined {
    if (!required && (answer === EMPTY || !answer)) return undefined;
    if (schema.type === 'array') {
      // The card joins the chosen labels, which may hold commas themselves.
      const chosen = choices.filter(({ label }) => `, ${answer}, `.includes(`, ${label}, `));
      if (!chosen.length) throw new Error('Choose from the list.');
      within(chosen.length, schema.minItems, schema.maxItems);
      return chosen.map(({ value }) => String(value));
    }
    if (choices.length) {
      const chosen =
        choices.find(({ label }) => label === answer) ??
        choices.find(({ label }) => label.toLowerCase() === answer.toLowerCase());
      if (!chosen) throw new Error('Choose from the list.');
      return chosen.value;
    }
    if (schema.type === 'number' || schema.type === 'integer') {
      const amount = answer.trim() ? Number(answer) : NaN;
      if (!Number.isFinite(amount)) throw new Error('Give a number, such as 12.');
      if (schema.type === 'integer' && !Number.isInteger(amount)) throw new Error('Give a whole number.');
      within(amount, schema.minimum, schema.maximum);
      return amount;
    }
    within(answer.length, Object(schema).minLength, Object(schema).maxLength, ' characters');
    return answer;
  }

  return { question, read };
}
