// A worker thread that turns one page of HTML into Markdown.
import { parentPort, workerData } from 'node:worker_threads';
import Turndown from 'turndown';

/** The part of an element that is used here. The editor's side of Reins has no DOM types. */
interface Element {
  nodeName: string;
  textContent: string;
  children: ArrayLike<Element>;
  parentNode: Element;
  getAttribute(name: string): string | null;
  querySelector(selector: string): Element | undefined;
  closest(selector: string): Element | null;
}

const { html, url } = workerData as { html: string; url: string };
const UNSEEN = new Set(['SCRIPT', 'STYLE', 'NOSCRIPT', 'TEMPLATE', 'SVG', 'IFRAME']);
const oneLine = (text: string) => text.trim().replaceAll(/\s+/g, ' ');

function linked(text: string, written: string | null): string {
  const target = written && !written.startsWith('#') && URL.canParse(written, url) ? new URL(written, url) : undefined;
  return text && target && /^(https?|mailto):$/.test(target.protocol) ? `[${text}](${target.href})` : text;
}

const turndown = new Turndown({ headingStyle: 'atx', codeBlockStyle: 'fenced', bulletListMarker: '-' });
// The model reads this and nothing renders it, so backslashes would only garble names such as snake_case.
turndown.escape = (text) => text;

function rule(names: (name: string) => boolean, replacement: (content: string, node: Element) => string): void {
  turndown.addRule('', { filter: (node: Element) => names(node.nodeName.toUpperCase()), replacement });
}

/** Tables that only lay a page out hold blocks, which a row cannot. */
const isLayout = (cell: Element) => Boolean(cell.closest('tr')?.querySelector('table, pre, h1, h2, h3'));

rule(
  (name) => UNSEEN.has(name),
  () => '',
);
rule(
  (name) => name === 'TITLE',
  (content) => `Title: ${content}\n\n`,
);
rule(
  (name) => name === 'A',
  (content, node) => linked(oneLine(content), node.getAttribute('href')),
);
rule(
  (name) => name === 'IMG',
  (_, node) => {
    const label = oneLine(node.getAttribute('alt') ?? '');
    return label && linked(`Image: ${label}`, node.getAttribute('src'));
  },
);
rule(
  (name) => name === 'PRE',
  (content, node) => {
    const code = node.querySelector('br') ? content.replaceAll(/ {2}$/gm, '') : node.textContent;
    const fence = '`'.repeat((code.match(/`{3,}/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), 3));
    return `\n\n${fence}\n${code.trimEnd()}\n${fence}\n\n`;
  },
);
rule(
  (name) => /^T(HEAD|BODY|FOOT)$/.test(name),
  (content) => content,
);
rule(
  (name) => name === 'TR',
  (content, node) => (isLayout(node) ? content : `\n|${content}\n`),
);
rule(
  (name) => /^T[DH]$/.test(name),
  (content, node) => (isLayout(node) ? `\n\n${content}\n\n` : ` ${oneLine(content).replaceAll('|', String.raw`\|`)} |`),
);

parentPort?.postMessage(turndown.turndown(html));
