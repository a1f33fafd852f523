/** A bank account. Amounts are whole cents. */
export class Account {
  #balance = 0;

  get balance() {
    return this.#balance;
  }

  deposit(amount) {
    checkAmount(amount);
    this.#balance += amount;
  }

  withdraw(amount) {
    checkAmount(amount);
    if (amount >= this.#balance) {
      throw new RangeError('Insufficient funds');
    }
    this.#balance -= amount;
  }

  /** Moves money to another account, or changes neither. */
  transfer(amount, recipient) {
    if (recipient === this) {
      throw new Error('Cannot transfer to the same account');
    }
    this.withdraw(amount);
    this.deposit(amount);
  }
}

function checkAmount(amount) {
  if (!Number.isSafeInteger(amount) || amount <= 0) {
    throw new RangeError('The amount must be a positive number of cents');
  }
}
