import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Account } from '../src/account.js';

function accountWith(amount) {
  const account = new Account();
  account.deposit(amount);
  return account;
}

test('a deposit adds to the balance', () => {
  const account = accountWith(1000);
  account.deposit(250);
  assert.equal(account.balance, 1250);
});

test('an overdraft is refused', () => {
  const account = accountWith(1000);
  assert.throws(() => account.withdraw(1001), /Insufficient funds/);
  assert.equal(account.balance, 1000);
});

test('the whole balance can be withdrawn', () => {
  const account = accountWith(1000);
  account.withdraw(1000);
  assert.equal(account.balance, 0);
});

test('a transfer takes from the sender', () => {
  const sender = accountWith(1000);
  sender.transfer(300, new Account());
  assert.equal(sender.balance, 700);
});

test('a transfer reaches the recipient', () => {
  const recipient = new Account();
  accountWith(1000).transfer(300, recipient);
  assert.equal(recipient.balance, 300);
});
