import { memo, useEffect, useState } from 'react';
import { post } from '../state/host';
import { Button } from '../ui/controls';
import { CopyButton } from '../ui/copy-button';
import { grammarFor } from './grammars';
import type { Colourer, Line } from './highlight';

/** A block of its own, so that a new line at the end lays out no other. `known` may be coloured only in part. */
const CodeLine = memo(({ text, known }: { text: string; known: Line | undefined }) => {
  const line = known && text.startsWith(known.text) ? known : undefined;
  return (
    <span className="code-line">
      {line?.tokens.map(({ content, color }, index) => (
        <span key={index} style={{ color }}>
          {content}
        </span>
      ))}
      {`${text.slice(line?.text.length)}\n`}
    </span>
  );
});

/** The lines coloured so far. They are worked out a few at a time, so that a long block never holds up typing. */
function useColours(texts: string[], language: string): readonly Line[] {
  const [colourer, setColourer] = useState<Colourer>();
  const [lines, setLines] = useState<readonly Line[]>([]);

  useEffect(() => {
    const grammar = grammarFor(language);
    let wanted = true;
    if (grammar) {
      import('./highlight')
        .then(({ createColourer }) => createColourer(grammar))
        .then((loaded) => wanted && setColourer(() => loaded))
        .catch(console.error);
    }
    return () => {
      wanted = false;
      setColourer(undefined);
    };
  }, [language]);

  useEffect(() => {
    const timer = colourer && setTimeout(() => setLines(colourer(texts, lines)));
    return () => clearTimeout(timer);
  }, [colourer, texts, lines]);

  return colourer ? lines : [];
}

export const CodeBlock = memo(({ code, language }: { code: string; language: string }) => {
  const texts = code.split('\n');
  const lines = useColours(texts, language);
  return (
    <div className="code-block" dir="ltr">
      <pre tabIndex={0}>
        {texts.map((text, index) => (
          <CodeLine key={index} text={text} known={lines[index]} />
        ))}
      </pre>
      <div className="hover-tools">
        <CopyButton text={code} />
        <Button
          look="quiet"
          icon="insert"
          label="Insert at Cursor"
          onClick={() => post({ type: 'insert', text: code })}
        />
      </div>
    </div>
  );
});
