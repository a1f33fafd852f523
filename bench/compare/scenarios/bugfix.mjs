import { sum } from '../stats.mjs';
import { editModule, modules, oneEach, readModule, search, shell } from './calls.mjs';
import { NOISY_TEST } from './fixtures.mjs';
import { billMetrics } from './metrics.mjs';

/** Forty rounds of reads, re-reads, searches, noisy tests and edits. */
export function bugfix({ cwd }) {
  const sizes = {
    checkout: 600,
    pricing: 900,
    cart: 400,
    discount: 300,
    invoice: 1500,
    taxes: 200,
    orders: 1200,
    config: 250,
    ledger: 700,
    coupons: 350,
    refund: 500,
    report: 800,
  };
  const read = (name) => ({ ...readModule(cwd, name), tag: 'read' });
  // An agent may rightly answer a re-read of an unchanged file with a short note.
  const reread = (name) => ({ ...readModule(cwd, name), expect: [], tag: 'reread' });
  const readEdited = (name, limit) => ({
    ...readModule(cwd, name),
    expect: [`${name}Limit = ${limit};`],
    tag: 'readEdited',
  });
  const find = (pattern, name) => ({ ...search(pattern, cwd, [`${name}.js`]), tag: 'search' });
  const edit = (name, from, to) => ({ ...editModule(cwd, name, from, to), tag: 'edit' });
  // How much of the output the model gets is the agent's choice: measured below, not required.
  const test = (tag) => ({ ...shell('sh test.sh', [/running total|FAILURE_AT_END|ALL_PASSED/]), tag });
  const git = (command, expect) => ({ ...shell(`git ${command}`, [expect]), tag: 'git' });

  const calls = [
    git('log --oneline', 'fixture'),
    test('failingTest'),
    find('pricingLimit', 'pricing'),
    read('pricing'),
    read('checkout'),
    find('cart1[0-9]', 'cart'),
    read('cart'),
    read('discount'),
    reread('pricing'),
    find('invoiceLimit', 'invoice'),
    read('invoice'),
    read('taxes'),
    edit('pricing', 1, 2),
    test('failingTest'),
    find('orders1[0-9]', 'orders'),
    read('orders'),
    read('config'),
    reread('checkout'),
    find('ledgerLimit', 'ledger'),
    read('ledger'),
    edit('discount', 1, 2),
    reread('cart'),
    read('coupons'),
    find('refund2[0-9]', 'refund'),
    read('refund'),
    edit('config', 1, 2),
    test('failingTest'),
    readEdited('pricing', 2),
    find('reportLimit', 'report'),
    read('report'),
    reread('invoice'),
    edit('pricing', 2, 3),
    edit('checkout', 1, 2),
    test('passingTest'),
    find('Limit = 2', 'config'),
    reread('taxes'),
    edit('taxes', 1, 2),
    readEdited('discount', 2),
    git('diff', 'pricingLimit = 3'),
    git('status --short', 'pricing.js'),
  ];
  return {
    files: { ...modules(sizes), 'test.sh': NOISY_TEST },
    turns: oneEach(calls),
    metrics(session) {
      const results = (tag) => session.rounds.filter((_, i) => calls[i].tag === tag).map((r) => r.results[0]);
      const tags = [...new Set(calls.map((call) => call.tag))];
      return {
        ...billMetrics(session),
        harnessMs: sum(session.rounds.map((round) => round.ms)),
        failureShownOf3: results('failingTest').filter((text) => text.includes('FAILURE_AT_END')).length,
        passShownOf1: results('passingTest').filter((text) => text.includes('ALL_PASSED')).length,
        rereadsResentOf5: results('reread').filter((text) => text.includes('TAIL_')).length,
        ...Object.fromEntries(tags.map((tag) => [`${tag}Bytes`, Buffer.byteLength(results(tag).join(''))])),
      };
    },
  };
}
