import * as z from 'zod/mini';
import type { Feature } from '../../core/feature';
import { defineTool } from '../../core/tool';
import description from './ask-user-question.md';

const MAX_QUESTIONS = 4;

const question = z.object({
  question: z.string(),
  header: z.optional(z.string()),
  options: z.array(z.object({ label: z.string(), description: z.optional(z.string()) })),
  multiSelect: z.optional(z.boolean()),
});

const askUserQuestion = defineTool({
  name: 'AskUserQuestion',
  description,
  input: z.object({ questions: z.array(question) }),
  plan({ questions }, agent) {
    if (!agent.conversation.attended)
      throw new Error('Nobody is here to answer. Make the most reasonable choice, and say which.');
    if (!questions.length || questions.length > MAX_QUESTIONS)
      throw new Error(`Ask from 1 to ${MAX_QUESTIONS} questions.`);
    return {
      effects: [],
      request: { kind: 'question', questions },
      run({ answer }) {
        const answers = answer?.kind === 'reply' ? answer.answers : [];
        const content = questions
          .map((each, index) => `${each.question}\n> ${answers[index] || '(no answer)'}`)
          .join('\n');
        return { content, view: { summary: agent.mask(answers.join(', ')) } };
      },
    };
  },
});

export function questionsFeature(): Feature {
  return { tools: [askUserQuestion] };
}
