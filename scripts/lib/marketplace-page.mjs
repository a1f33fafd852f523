import fs from 'node:fs';
import path from 'node:path';
import { root } from './run.mjs';

/** A Markdown link or image whose target is a file of the repository. */
const RELATIVE = /(!?)\[([^\][]*)\]\((?![a-z]+:|#)([^)]+)\)/g;

/**
 * vsce's options for where the repository's files are on the web, which GitHub Actions knows. They name the commit, so a
 * release's page keeps its own pictures and manual.
 */
export function addressesIn({ GITHUB_SERVER_URL: server, GITHUB_REPOSITORY: name, GITHUB_SHA: commit }) {
  if (!server || !name || !commit) return undefined;
  const repository = `${server}/${name}`;
  return {
    repository,
    baseContentUrl: `${repository}/blob/${commit}`,
    baseImagesUrl: `${repository}/raw/${commit}`,
  };
}

/** An editor shows a page without its folder. So with no address, pictures go into the page and links become text. */
export function makeSelfContained(page) {
  const markdown = fs.readFileSync(page, 'utf8').replaceAll(RELATIVE, (_, isImage, label, target) => {
    if (!isImage || !target.endsWith('.png')) return label;
    return `![${label}](data:image/png;base64,${fs.readFileSync(path.join(root, target), 'base64')})`;
  });
  fs.writeFileSync(page, markdown);
}
