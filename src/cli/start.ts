// The `reins` program. It runs the main bundle from V8's code cache, which spares a third of the launch.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Script } from 'node:vm';

const filename = join(__dirname, 'cli-main.js');
const cache = `${filename}.cache`;
// V8 ignores a cache that another version made.
const cachedData = existsSync(cache) ? readFileSync(cache) : undefined;
new Script(readFileSync(filename, 'latin1'), { filename, cachedData }).runInThisContext()(
  require,
  __filename,
  __dirname,
);
