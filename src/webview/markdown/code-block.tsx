import { memo, useEffect, useState } from 'react';
import { post } from '../state/host';
import { Button } from '../ui/controls';
import { CopyButton } from '../ui/copy-button';
import { grammarFor } from './grammars';
import type { Colourer, Line } from './highlight';

const ColouredLine = memo(({ line }: { line: Line }) => (
  <>
    {line.tokens.map(({ content, color }, index) => (
      <span key={index} style={{ color }}>
        {content}
      </span>
    ))}
  </>
));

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
          <span key={index}>
            {index > 0 && '\n'}
            {lines[index] && text.startsWith(lines[index].text) ? (
              <>
                <ColouredLine line={lines[index]} />
                {text.slice(lines[index].text.length)}
              </>
            ) : (
              text
            )}
          </span>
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
