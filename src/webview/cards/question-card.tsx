import type { Question } from '../../protocol/approvals';
import type { Card } from '../../protocol/panel';
import { wantsCursor } from '../state/draft';
import { useKept } from '../state/panel';
import { TextInput } from '../ui/text-input';
import { Visible } from '../ui/visible';
import { AnswerButton } from './answer-button';
import { answer, Frame } from './frame';

interface Choice {
  picked: number[];
  own: string;
}

const UNANSWERED: Choice = { picked: [], own: '' };

function inWords({ options }: Question, { picked, own }: Choice): string {
  const labels = options.filter((_, index) => picked.includes(index)).map((option) => option.label);
  return [...labels, own.trim()].filter(Boolean).join(', ');
}

interface FieldProps {
  name: string;
  question: Question;
  choice: Choice;
  onChange: (choice: Choice) => void;
  onSubmit: () => void;
}

function QuestionField({ name, question, choice: { picked, own }, onChange, onSubmit }: FieldProps) {
  const { header, options, multiSelect } = question;

  function pick(index: number) {
    if (!multiSelect) onChange({ picked: [index], own });
    else onChange({ picked: picked.includes(index) ? picked.filter((at) => at !== index) : [...picked, index], own });
  }

  return (
    <fieldset>
      <legend className="verbatim">
        {header && (
          <small>
            <Visible text={header} />
          </small>
        )}
        <Visible text={question.question} />
      </legend>
      {options.map(({ label, description }, index) => (
        <label key={index} className="option">
          <input
            type={multiSelect ? 'checkbox' : 'radio'}
            name={name}
            checked={picked.includes(index)}
            onChange={() => pick(index)}
          />
          <span>
            <Visible text={label} />
            {description && (
              <small>
                <Visible text={description} />
              </small>
            )}
          </span>
        </label>
      ))}
      <TextInput
        kind="multiline"
        label="Your own answer"
        placeholder="Your own answer"
        value={own}
        // Starting to write replaces a single choice. Picking one afterwards keeps the words, as a remark on it.
        onChange={(text) => onChange({ picked: multiSelect || own ? picked : [], own: text })}
        onSubmit={onSubmit}
      />
    </fieldset>
  );
}

export function QuestionCard({ card, questions }: { card: Card; questions: Question[] }) {
  const [choices, setChoices] = useKept<Record<number, Choice>>(`choices:${card.proposal}`, {});
  const answers = questions.map((question, index) => inWords(question, choices[index] ?? UNANSWERED));
  const complete = answers.every(Boolean);
  const reply = () => answer(card, { kind: 'reply', answers });
  const name = questions.length > 1 ? 'Questions' : 'Question';

  function submitText() {
    if (!complete) return;
    reply();
    wantsCursor.set(true);
  }

  return (
    <Frame name={name} icon="question" head={<strong>{name}</strong>}>
      <div className="card-body questions">
        {questions.map((question, index) => (
          <QuestionField
            key={index}
            name={`${card.proposal}:${index}`}
            question={question}
            choice={choices[index] ?? UNANSWERED}
            onChange={(choice) => setChoices({ ...choices, [index]: choice })}
            onSubmit={submitText}
          />
        ))}
        <div className="actions">
          <AnswerButton look="primary" disabled={!complete} onAnswer={reply}>
            Submit
          </AnswerButton>
          <AnswerButton onAnswer={() => answer(card, { kind: 'reject' })}>Skip</AnswerButton>
        </div>
      </div>
    </Frame>
  );
}
