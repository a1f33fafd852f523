// Markdown as React elements. Markup in the text stays text, and nothing is loaded from an address.
import './markdown.css';
import type { MarkedToken, Token, Tokens } from 'marked';
import { createElement, Fragment, memo, useMemo, useState, type ReactNode } from 'react';
import { post } from '../state/host';
import { Icon, Link } from '../ui/controls';
import { Verbatim } from '../ui/verbatim';
import { createSplitter } from './blocks';
import { CodeBlock } from './code-block';
import { codeSpanTarget, linkTarget } from './links';

/** Longer than any reply of a model. Past it the text is shown as it is, since parsing would stall the panel. */
const MARKDOWN_LIMIT = 500_000;

/** marked leaves named references such as `&amp;` to the browser, which is shown the name and nothing else. */
function withEntities(text: string): string {
  return text.replace(
    /&[a-z][a-z\d]{1,31};/gi,
    (name) => new DOMParser().parseFromString(name, 'text/html').body.textContent,
  );
}

/** `dir="auto"` skips children that have a direction of their own, as paragraphs do. */
function directionOf(text: string) {
  return /^\P{L}*[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}]/u.test(text) ? 'rtl' : 'ltr';
}

function linked(target: ReturnType<typeof linkTarget>, children: ReactNode) {
  if (!target) return children;
  return (
    <Link title={target.type === 'openLink' ? target.url : target.path} onOpen={() => post(target)}>
      {children}
    </Link>
  );
}

function all(tokens: Token[], inLink = false): ReactNode {
  return tokens.map((token, index) => <Fragment key={index}>{one(token as MarkedToken, inLink)}</Fragment>);
}

function tableRow(cells: Tokens.TableCell[], key?: number) {
  return (
    <tr key={key}>
      {cells.map(({ header, align, tokens }, index) =>
        createElement(header ? 'th' : 'td', { key: index, style: { textAlign: align ?? 'start' } }, all(tokens)),
      )}
    </tr>
  );
}

function one(token: MarkedToken, inLink: boolean): ReactNode {
  switch (token.type) {
    case 'paragraph':
      return <p dir="auto">{all(token.tokens)}</p>;
    case 'heading':
      return createElement(`h${token.depth}`, { dir: 'auto' }, all(token.tokens));
    case 'blockquote':
      return <blockquote dir={directionOf(token.text)}>{all(token.tokens)}</blockquote>;
    case 'strong':
    case 'em':
    case 'del':
      return createElement(token.type, null, all(token.tokens, inLink));
    case 'list':
      return createElement(
        token.ordered ? 'ol' : 'ul',
        { dir: directionOf(token.items[0]?.text ?? ''), start: token.ordered ? token.start : undefined },
        all(token.items),
      );
    case 'list_item':
      return <li className={token.task ? 'task' : undefined}>{all(token.tokens)}</li>;
    case 'checkbox':
      return (
        <span role="img" aria-label={token.checked ? 'Done' : 'To do'} className="checkbox">
          <Icon name={token.checked ? 'pass' : 'circle-large'} />
        </span>
      );
    case 'table':
      return (
        <div className="table" tabIndex={0}>
          <table>
            <thead>{tableRow(token.header)}</thead>
            <tbody>{token.rows.map(tableRow)}</tbody>
          </table>
        </div>
      );
    case 'code':
      return <CodeBlock code={token.text} language={token.lang?.split(/\s/)[0]?.toLowerCase() ?? ''} />;
    case 'codespan':
      return linked(inLink ? undefined : codeSpanTarget(token.text), <code>{token.text}</code>);
    case 'link':
      return linked(linkTarget(token.href), all(token.tokens, true));
    case 'image':
      return linked(inLink ? undefined : linkTarget(token.href), `[${token.text || 'image'}]`);
    case 'html':
      // Tables have no other way to break a line.
      if (/^<br ?\/?>$/.test(token.text)) return <br />;
      return token.block ? <p className="verbatim">{token.text.trimEnd()}</p> : token.text;
    case 'text':
      return token.tokens ? all(token.tokens, inLink) : withEntities(token.text);
    case 'escape':
      return token.text;
    case 'br':
    case 'hr':
      return createElement(token.type);
    case 'space':
    case 'def':
      return null;
  }
}

const Block = memo(({ token }: { token: Token }) => one(token as MarkedToken, false));

export function Markdown({ text, streaming }: { text: string; streaming: boolean }) {
  const [split] = useState(createSplitter);
  const blocks = useMemo(() => {
    try {
      return text.length > MARKDOWN_LIMIT ? null : split(text, streaming);
    } catch {
      return null; // nested past the stack
    }
  }, [split, text, streaming]);
  if (!blocks) return <Verbatim text={text} />;
  return (
    <div className="markdown">
      {blocks.map((token, index) => (
        <Block key={index} token={token} />
      ))}
    </div>
  );
}
