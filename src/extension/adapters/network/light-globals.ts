// The build of the command line puts these in place of the globals. Merely naming Node's own `Headers` or `FormData`
// loads its whole HTTP client, which takes a sixth of the time to the first request and is never used.

/** node:http checks names and values as it sends them. */
export class Headers extends Map<string, string | null> {
  constructor(init: Iterable<[string, unknown]> | Record<string, unknown> = []) {
    super();
    for (const [name, value] of Symbol.iterator in init ? init : Object.entries(init)) this.append(name, value);
  }

  append(name: string, value: unknown): void {
    this.set(name, this.has(name) ? `${this.get(name)}, ${String(value)}` : value);
  }

  override set(name: string, value: unknown): this {
    return super.set(name.toLowerCase(), String(value).trim());
  }

  override get(name: string): string | null {
    return super.get(name.toLowerCase()) ?? null;
  }

  override has(name: string): boolean {
    return super.has(name.toLowerCase());
  }

  override delete(name: string): boolean {
    return super.delete(name.toLowerCase());
  }
}

/** Only ever the right side of `instanceof`. */
export function FormData(): void {}
