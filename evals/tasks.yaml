# The tasks of `reins eval run`. docs/eval.md explains the fields.
# Each check prints what the code does, and only the runner knows what that should be.

- id: js-pagination
  needs: node --version
  prompt: >
    In paginate.js, the first page leaves out items and the page count is too low when the last page is not full.
    Fix both. Pages count from 1, and an empty list has one empty page.
  files:
    paginate.js: |
      function paginate(items, page, size) {
        const start = page * size;
        return { items: items.slice(start, start + size), pages: Math.floor(items.length / size) };
      }

      module.exports = { paginate };
  check: node check.js
  hidden:
    check.js: |
      const { paginate } = require('./paginate.js');
      for (const [text, page, size] of [['abcde', 1, 2], ['abcde', 3, 2], ['abcd', 2, 2], ['', 1, 3], ['ab', 4, 5]]) {
        const { items, pages } = paginate([...text], page, size);
        console.log(`[${items.join('')}] of ${pages}`);
      }
  expect: |
    [ab] of 3
    [e] of 3
    [cd] of 2
    [] of 1
    [] of 1
  fix:
    paginate.js: |
      function paginate(items, page, size) {
        const start = (page - 1) * size;
        return { items: items.slice(start, start + size), pages: Math.max(1, Math.ceil(items.length / size)) };
      }

      module.exports = { paginate };

- id: js-shared-loads
  needs: node --version
  prompt: >
    When cached() in cache.js is asked for a key that is still loading, it loads it a second time. Make such calls share
    one load. A load that fails must not be remembered.
  files:
    cache.js: |
      function cached(load) {
        const values = new Map();
        return async (key) => {
          if (!values.has(key)) values.set(key, await load(key));
          return values.get(key);
        };
      }

      module.exports = { cached };
  check: node check.js
  hidden:
    check.js: |
      const { cached } = require('./cache.js');
      let loads = 0;
      const get = cached(async (key) => {
        const serial = ++loads;
        await new Promise((resolve) => setImmediate(resolve));
        if (serial === 3) throw new Error('down');
        return key + serial;
      });
      const ask = async (...keys) => console.log(...(await Promise.all(keys.map((key) => get(key).catch((error) => error.message)))));
      ask('a', 'a', 'b').then(() => ask('c', 'c')).then(() => ask('c', 'a'));
  expect: |
    a1 a1 b2
    down down
    c4 a1
  fix:
    cache.js: |
      function cached(load) {
        const loads = new Map();
        return async (key) => {
          if (!loads.has(key)) {
            loads.set(key, Promise.resolve(load(key)));
            loads.get(key).catch(() => loads.delete(key));
          }
          return loads.get(key);
        };
      }

      module.exports = { cached };

- id: js-rename-field
  needs: node --version
  prompt: >
    Order lines now have "quantity" in place of "qty", and receipts show NaN and undefined. Update all the code that
    still reads the old field.
  files:
    src/total.js: |
      exports.total = (lines) => lines.reduce((cents, line) => cents + line.cents * line.qty, 0);
    src/shipping.js: |
      exports.shipping = (lines) => (lines.reduce((count, { qty }) => count + qty, 0) > 3 ? 0 : 499);
    src/receipt.js: |
      const { shipping } = require('./shipping.js');
      const { total } = require('./total.js');

      exports.receipt = (lines) =>
        [...lines.map((line) => `${line.qty} x ${line.name}`), `due ${total(lines) + shipping(lines)}`].join(', ');
  check: node check.js
  hidden:
    check.js: |
      const { receipt } = require('./src/receipt.js');
      console.log(receipt([{ name: 'pen', cents: 150, quantity: 2 }]));
      console.log(receipt([{ name: 'pen', cents: 150, quantity: 3 }, { name: 'ink', cents: 725, quantity: 1 }]));
  expect: |
    2 x pen, due 799
    3 x pen, 1 x ink, due 1175
  fix:
    src/total.js: |
      exports.total = (lines) => lines.reduce((cents, line) => cents + line.cents * line.quantity, 0);
    src/shipping.js: |
      exports.shipping = (lines) => (lines.reduce((count, { quantity }) => count + quantity, 0) > 3 ? 0 : 499);
    src/receipt.js: |
      const { shipping } = require('./shipping.js');
      const { total } = require('./total.js');

      exports.receipt = (lines) =>
        [...lines.map((line) => `${line.quantity} x ${line.name}`), `due ${total(lines) + shipping(lines)}`].join(', ');

- id: py-shared-tags
  needs: python3 --version
  prompt: >
    In notes.py, tagging one note also tags other notes, and sometimes changes the list that the caller passed in.
    Give each note its own tags.
  files:
    notes.py: |
      class Note:
          def __init__(self, text, tags=[]):
              self.text = text
              self.tags = tags

          def tag(self, name):
              if name not in self.tags:
                  self.tags.append(name)
  check: python3 check.py
  hidden:
    check.py: |
      from notes import Note

      given = ["work"]
      first, second, third = Note("a"), Note("b"), Note("c", given)
      first.tag("red")
      third.tag("blue")
      third.tag("work")
      print(first.tags, second.tags, third.tags, given)
  expect: "['red'] [] ['work', 'blue'] ['work']"
  fix:
    notes.py: |
      class Note:
          def __init__(self, text, tags=()):
              self.text = text
              self.tags = list(tags)

          def tag(self, name):
              if name not in self.tags:
                  self.tags.append(name)

- id: py-durations
  needs: python3 --version
  prompt: Implement parse_duration in durations.py as its docstring says.
  files:
    durations.py: |
      def parse_duration(text):
          """Return the whole seconds in a text such as "1h30m" or "45s".

          The units are d, h, m and s. Each follows a whole number and stands at most
          once, in that order. Anything else, an empty text too, raises ValueError.
          """
          raise NotImplementedError
  check: python3 check.py
  hidden:
    check.py: |
      from durations import parse_duration

      for text in ["45s", "1h30m", "2d4s", "0m", "90m", "", "12", "5m1h", "1h1h", "1.5h", "3s!"]:
          try:
              print(parse_duration(text), end=" ")
          except ValueError:
              print("no", end=" ")
  expect: 45 5400 172804 0 5400 no no no no no no
  fix:
    durations.py: |
      import re


      def parse_duration(text):
          match = re.fullmatch(r"(?:(\d+)d)?(?:(\d+)h)?(?:(\d+)m)?(?:(\d+)s)?", text)
          if not text or not match:
              raise ValueError(text)
          return sum(int(n or 0) * unit for n, unit in zip(match.groups(), (86400, 3600, 60, 1)))

- id: py-split-bill
  needs: python3 --version
  prompt: >
    The shares from split() in bill.py do not always add up to the bill. Make them add up, with the first people paying
    one cent more where needed. A refund, which is a negative bill, is split like the same bill with each sign turned.
  files:
    bill.py: |
      def split(cents, people):
          return [round(cents / people)] * people
  check: python3 check.py
  hidden:
    check.py: |
      from bill import split

      print(split(100, 3), split(200, 3), split(2, 4), split(-100, 3), split(90, 2))
  expect: '[34, 33, 33] [67, 67, 66] [1, 1, 0, 0] [-34, -33, -33] [45, 45]'
  fix:
    bill.py: |
      def split(cents, people):
          share, left = divmod(abs(cents), people)
          sign = -1 if cents < 0 else 1
          return [sign * (share + (person < left)) for person in range(people)]

- id: c-ring-buffer
  needs: cc --version
  prompt: >
    The ring buffer in ring.c returns wrong values once it has wrapped around, and accepts a value when it is full.
    Make it behave as ring.h says.
  files:
    ring.h: |
      #define RING_SIZE 4

      /* First in, first out. It starts zeroed. */
      struct ring { int values[RING_SIZE]; int first, count; };

      /* Each returns 1, or else 0 and changes nothing: push when full, pop when empty. */
      int ring_push(struct ring *ring, int value);
      int ring_pop(struct ring *ring, int *value);
    ring.c: |
      #include "ring.h"

      int ring_push(struct ring *ring, int value) {
        if (ring->count > RING_SIZE) return 0;
        ring->values[(ring->first + ring->count++) % RING_SIZE] = value;
        return 1;
      }

      int ring_pop(struct ring *ring, int *value) {
        if (ring->count == 0) return 0;
        *value = ring->values[ring->first];
        ring->first = (ring->first + 1) % (RING_SIZE - 1);
        ring->count--;
        return 1;
      }
  check: cc -o check check.c ring.c && ./check
  hidden:
    check.c: |
      #include <stdio.h>
      #include "ring.h"

      int main(void) {
        static struct ring ring;
        int next = 10, value;
        for (int round = 0; round < 3; round++) {
          for (int i = 0; i < 5; i++) printf("%d", ring_push(&ring, next++));
          for (int i = 0; i < 3 + round; i++) printf(" %d", ring_pop(&ring, &value) ? value : -1);
          puts("");
        }
      }
  expect: |
    11110 10 11 12
    11100 13 15 16 17
    11110 20 21 22 23 -1
  fix:
    ring.c: |
      #include "ring.h"

      int ring_push(struct ring *ring, int value) {
        if (ring->count == RING_SIZE) return 0;
        ring->values[(ring->first + ring->count++) % RING_SIZE] = value;
        return 1;
      }

      int ring_pop(struct ring *ring, int *value) {
        if (ring->count == 0) return 0;
        *value = ring->values[ring->first];
        ring->first = (ring->first + 1) % RING_SIZE;
        ring->count--;
        return 1;
      }

- id: cpp-fractions
  needs: c++ --version
  prompt: >
    Fractions in fraction.hpp that are equal do not compare as equal, such as 1/2 and 2/4. Keep every Fraction in lowest
    terms with a positive denominator. Zero is 0/1.
  files:
    fraction.hpp: |
      struct Fraction {
        long top, bottom;
        Fraction(long t, long b) : top(t), bottom(b) {}
        Fraction operator+(Fraction other) const { return {top * other.bottom + other.top * bottom, bottom * other.bottom}; }
        bool operator==(Fraction other) const { return top == other.top && bottom == other.bottom; }
      };
  check: c++ -std=c++17 -o check check.cpp && ./check
  hidden:
    check.cpp: |
      #include <stdio.h>
      #include "fraction.hpp"

      int main() {
        Fraction all[] = {{2, 4}, {3, -9}, {-8, -6}, {0, -5}, Fraction(1, 6) + Fraction(1, 3)};
        for (Fraction each : all) printf("%ld/%ld ", (long)each.top, (long)each.bottom);
        printf("%d %d\n", all[0] == all[4], all[0] == all[1]);
      }
  expect: 1/2 -1/3 4/3 0/1 1/2 1 0
  fix:
    fraction.hpp: |
      #include <numeric>

      struct Fraction {
        long top, bottom;
        Fraction(long t, long b) {
          long divisor = std::gcd(t, b) * (b < 0 ? -1 : 1);
          top = t / divisor;
          bottom = b / divisor;
        }
        Fraction operator+(Fraction other) const { return {top * other.bottom + other.top * bottom, bottom * other.bottom}; }
        bool operator==(Fraction other) const { return top == other.top && bottom == other.bottom; }
      };

- id: rust-shorten
  needs: rustc --version
  prompt: >
    shorten() in text.rs panics on some text with accents, and shortens other such text that would fit. Make it count
    characters, as its comment says.
  files:
    text.rs: |
      /// At most `limit` characters. If the text is longer, the last of them is an ellipsis.
      pub fn shorten(text: &str, limit: usize) -> String {
          if text.len() <= limit {
              return text.to_string();
          }
          format!("{}…", &text[..limit - 1])
      }
  check: rustc --edition 2021 -o check check.rs && ./check
  hidden:
    check.rs: |
      mod text;

      fn main() {
          for (words, limit) in [("plain words", 6), ("crème", 5), ("crème brûlée", 4), ("日本語です", 3), ("abc", 1), ("abc", 0)] {
              print!("[{}]", text::shorten(words, limit));
          }
      }
  expect: '[plain…][crème][crè…][日本…][…][]'
  fix:
    text.rs: |
      pub fn shorten(text: &str, limit: usize) -> String {
          if text.chars().count() <= limit {
              return text.to_string();
          }
          text.chars().take(limit.saturating_sub(1)).chain(['…']).take(limit).collect()
      }

- id: java-versions
  needs: javac -version
  prompt: >
    Versions.compare in Versions.java puts 1.10 before 1.9. Compare the parts as numbers. A missing part counts as 0,
    so 1.2 equals 1.2.0.
  files:
    Versions.java: |
      public class Versions {
          /** Negative if a is older than b, zero if they are the same, else positive. */
          public static int compare(String a, String b) {
              return a.compareTo(b);
          }
      }
  check: javac -J-XX:TieredStopAtLevel=1 -proc:none -d out Check.java Versions.java && java -cp out Check
  hidden:
    Check.java: |
      public class Check {
          public static void main(String[] args) {
              String[][] pairs = {{"1.10", "1.9"}, {"1.2", "1.2.0"}, {"1.2", "1.2.1"}, {"2", "10"}, {"3.0.1", "3"}, {"1.02", "1.2"}};
              for (String[] pair : pairs) System.out.printf("(%d)", Integer.signum(Versions.compare(pair[0], pair[1])));
          }
      }
  expect: (1)(0)(-1)(-1)(1)(0)
  fix:
    Versions.java: |
      public class Versions {
          public static int compare(String a, String b) {
              String[] left = a.split("\\."), right = b.split("\\.");
              for (int i = 0; i < Math.max(left.length, right.length); i++) {
                  int order = Long.compare(part(left, i), part(right, i));
                  if (order != 0) return order;
              }
              return 0;
          }

          private static long part(String[] parts, int index) {
              return index < parts.length ? Long.parseLong(parts[index]) : 0;
          }
      }

- id: perl-word-count
  needs: perl -v
  prompt: >
    words.pl should list the words of its input from the most frequent down, with ties in alphabetical order, ignoring
    case. Its counts and its order are wrong. Fix it, and keep the format of its lines.
  files:
    words.pl: |
      use strict;
      use warnings;

      my %count;
      while (my $line = <STDIN>) {
          $count{$_}++ for $line =~ /[A-Za-z]+/g;
      }
      print "$count{$_} $_\n" for sort { $count{$b} cmp $count{$a} } keys %count;
  check: perl words.pl < input.txt | tr 'A-Z\n' 'a-z,'
  hidden:
    input.txt: |
      Row row ROW the boat, row row row row row row row.
      The oar and a boat; an OAR
  expect: 10 row,2 boat,2 oar,2 the,1 a,1 an,1 and,
  fix:
    words.pl: |
      use strict;
      use warnings;

      my %count;
      while (my $line = <STDIN>) {
          $count{ lc $_ }++ for $line =~ /[A-Za-z]+/g;
      }
      print "$count{$_} $_\n" for sort { $count{$b} <=> $count{$a} or $a cmp $b } keys %count;

- id: bash-backup
  needs: bash --version
  prompt: >
    backup.sh fails when a folder or file has a space in its name. Fix that. It must also succeed, and copy nothing,
    when the folder has no .txt file.
  files:
    backup.sh: |
      #!/usr/bin/env bash
      # Usage: backup.sh FROM TO. Copies each FROM/NAME.txt to TO/NAME.txt.bak.
      set -e
      mkdir -p $2
      for file in $(ls $1/*.txt); do
        cp $file $2/$(basename $file).bak
      done
  check: bash check.sh
  hidden:
    check.sh: |
      work=$(mktemp -d "$TMPDIR/work.XXXXXX") && cp backup.sh "$work" && cd "$work" || exit
      mkdir 'my notes' empty
      echo one > 'my notes/a b.txt'
      echo two > 'my notes/c.txt'
      echo three > 'my notes/d.md'
      bash backup.sh 'my notes' 'old notes' && bash backup.sh empty 'old notes' || exit
      for file in 'old notes'/*; do printf '<%s=%s>' "$file" "$(cat "$file")"; done
      echo end
  expect: <old notes/a b.txt.bak=one><old notes/c.txt.bak=two>end
  fix:
    backup.sh: |
      #!/usr/bin/env bash
      set -e
      shopt -s nullglob
      mkdir -p "$2"
      for file in "$1"/*.txt; do
        cp "$file" "$2/$(basename "$file").bak"
      done
