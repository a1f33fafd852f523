// The machine's side of a sync. It needs bash, and GNU find, tar and coreutils.
import { randomUUID } from 'node:crypto';
import { messageOf } from '../../core/errors';
import { type Machine, MachineLost } from '../../core/machine';
import { bashWord } from '../../core/text/shell-words';
import { type Batch, pack, unpack } from './archive';
import { LIMITS } from './local-tree';
import { STATE, remotePath, runScript, spareFile } from './scripts';

/** Room for headers, and for files that grow while they are packed. */
const MAX_ARCHIVE_BYTES = 2 * LIMITS.changedBytes;
/** No write can keep a file's change time. */
const RECORD = String.raw`-printf '%y %s %C@ %p\0'`;

const namesOf = (files: Iterable<string>) =>
  `printf '%s\\0' ${[...files].map((file) => bashWord(`./${file}`)).join(' ')}`;

export class RemoteTree {
  readonly #machine: Machine;
  readonly #root: string;
  /** A record for each file, as it was last reported or sent. */
  readonly #seen = `${STATE}/${randomUUID()}`;

  constructor(machine: Machine, root: string) {
    this.#machine = machine;
    this.#root = bashWord(remotePath(root));
  }

  async create(): Promise<void> {
    await runScript(
      this.#machine,
      `mkdir -p ${STATE}; : >${this.#seen}; folder=${this.#root}
      if ! mkdir -p "$folder" 2>/dev/null || [ ! -w "$folder" ]; then
        sudo -n install -d -o "$(id -u)" -g "$(id -g)" "$folder"
        while [ "$folder" != / ]; do folder=$(dirname "$folder"); sudo -n chmod a+x "$folder"; done
      fi`,
    );
    // What the template has there is nobody's change.
    await this.changes([]);
  }

  /** The size of each file that has changed since the last call, or null if it is gone. */
  async changes(skipped: string[]): Promise<Map<string, number | null>> {
    const skip = ['.git', ...skipped].map((name) => `-name ${bashWord(name)}`).join(' -o ');
    const printed = await this.#run(
      `seen=${this.#seen}
      find . -ignore_readdir_race -type d \\( ${skip} \\) -prune -o -type d ! \\( -readable -executable \\) -prune ${RECORD} \\
        -o \\( -type f -o -type l \\) ${RECORD} 2>/dev/null | sort -z >$seen.now || [ "\${PIPESTATUS[*]}" = '1 0' ]
      names() { cut -z -d ' ' -f 4- "$1" | sort -zu; }
      sort -z $seen | comm -z -13 - $seen.now
      grep -za '^d' $seen.now || true
      names $seen >$seen.names
      names $seen.now | comm -z -23 $seen.names - | while IFS= read -r -d '' name; do
        [ -f "$name" ] || [ -L "$name" ] || printf -- '- 0 0 %s\\0' "$name"
      done
      mv $seen.now $seen`,
    );
    const changes = new Map<string, number | null>();
    const shut: string[] = [];
    for (const record of printed.split('\0')) {
      const [, type, size, file = ''] = /^([-dfl]) (\d+) \S+ \.\/(.+)$/s.exec(record) ?? [];
      if (type === 'd') shut.push(`${file}/`);
      else if (type === 'f' || type === 'l') changes.set(file, Number(size));
      // What lies in a folder that cannot be opened is not gone.
      else if (type && !shut.some((folder) => file.startsWith(folder))) changes.set(file, null);
    }
    return changes;
  }

  /** With the folders that this leaves empty. */
  async remove(files: string[]): Promise<void> {
    await this.#run(
      `names() { ${namesOf(files)}; }
      names | xargs -0 rm -f -- 2>/dev/null || true
      names | xargs -0 dirname -z -- | sort -zru | xargs -0 rmdir -p -- 2>/dev/null || true`,
    );
  }

  /** Returns the archive, which stays on the machine. Files get the machine's time, so that builds see them as new. */
  async send(batch: Batch): Promise<string> {
    const archive = spareFile('tgz');
    await this.#machine.upload(archive, await pack(batch));
    await this.#run(
      `tar -xzmf ${archive} --no-same-owner
      ${namesOf(batch.keys())} | xargs -0 bash -c ${bashWord(`find "$@" -maxdepth 0 ${RECORD}`)} find >>${this.#seen} || true`,
    );
    return archive;
  }

  /** Returns an archive of those of the files that can be read. */
  async gather(files: Set<string>): Promise<string> {
    const archive = spareFile('tgz');
    const options = '--format=gnu --no-recursion --hard-dereference --ignore-failed-read --null --no-unquote';
    // Code 1 is for a file that changed meanwhile, which will be reported again.
    await this.#run(`${namesOf(files)} | tar -czf ${archive} ${options} -T - || [ $? = 1 ]`);
    return archive;
  }

  async fetch(archive: string, files: Set<string>): Promise<Batch> {
    const bytes = await this.#machine.download(archive, MAX_ARCHIVE_BYTES);
    return unpack(bytes, files, MAX_ARCHIVE_BYTES).catch((error: unknown) => {
      throw new MachineLost(messageOf(error));
    });
  }

  /** If a command has removed the folder itself, the sync fails, and so proposes no deletion. */
  #run(script: string): Promise<string> {
    return runScript(this.#machine, `cd ${this.#root}\n${script}`);
  }
}
