// Finding secrets in text. Every pattern starts with a literal and is bounded, so that time grows with the text alone.

export const MASK = /\[secret hidden: [\w .-]{1,80}\]/g;

export function maskFor(label: string): string {
  return `[secret hidden: ${label.replaceAll(/[^\w .-]/g, '_').slice(0, 80) || 'value'}]`;
}

const TOKEN = new RegExp(
  String.raw`\b(?:${[
    String.raw`sk-(?:ant|proj|svcacct|admin|or)-[\w-]{20,400}`,
    String.raw`sk-[A-Za-z\d]{32,200}`,
    String.raw`[sr]k_(?:live|test)_[A-Za-z\d]{16,200}`,
    String.raw`whsec_[A-Za-z\d]{24,200}`,
    String.raw`gh[pousr]_[A-Za-z\d]{30,255}`,
    String.raw`github_pat_\w{30,255}`,
    String.raw`glpat-[\w-]{20,200}`,
    String.raw`(?:npm|hf)_[A-Za-z\d]{30,200}`,
    String.raw`pypi-Ag[\w-]{50,1000}`,
    String.raw`(?:AKIA|ASIA)[A-Z\d]{16}\b`,
    String.raw`AIza[\w-]{35}`,
    String.raw`ya29\.[\w-]{30,2000}`,
    String.raw`xox[abeprs]-[A-Za-z\d-]{16,255}`,
    String.raw`SG\.[\w-]{22}\.[\w-]{43}`,
    String.raw`(?<!-)eyJ[\w-]{10,2000}\.eyJ[\w-]{10,8000}\.[\w-]{16,2000}`,
  ].join('|')})`,
  'g',
);

/** In each, the second group is the secret. */
const IN_CONTEXT = [
  /(:\/\/[^\s:/@]{0,100}:)([^\s/@[]{1,200})(?=@)/g,
  /((?:_authToken|aws_secret_access_key|AWS_SECRET_ACCESS_KEY)["']? ?[=:] ?["']?)([A-Za-z\d][\w+/=-]{29,400})/g,
  /(hooks\.slack\.com\/services\/)([A-Za-z\d/]{30,100})/g,
];

const PRIVATE_KEY = /(-----BEGIN [A-Z\d ]{0,30}PRIVATE KEY(?: BLOCK)?-----)((?:(?!-----)[^]){0,16000})/g;
const KEY_LINE = /(?<!\\)[A-Za-z\d+/]{40,}={0,2}|(?<=^|\\n)[A-Za-z\d+/]{2,39}={0,2}(?=(?:\s|\\[rn])*$(?![^]))/gm;

/** What documentation and development setups use in a secret's place. */
export function isPlaceholder(value: string): boolean {
  return (
    /^(true|false|null|none|yes|no|on|off|\d{0,5}|pass(w(or)?d)?|pwd?|secret|token|postgres|mysql|redis|root|admin|user|guest|test(ing)?|dev(elopment)?|production|example|change_?-?(me|it)|(my|your)[\w-]?(password|secret))$/i.test(
      value,
    ) || /^([$%{<*]|your[_-])|x{8}|EXAMPLE(KEY)?$/.test(value)
  );
}

export function maskShapes(text: string): string {
  let masked = text.replace(PRIVATE_KEY, (_, header: string, body: string) =>
    /[A-Za-z\d+/]{40}/.test(body) ? header + body.replace(KEY_LINE, maskFor('private key')) : header + body,
  );
  masked = masked.replace(TOKEN, (token) => (isPlaceholder(token) ? token : maskFor('token')));
  for (const pattern of IN_CONTEXT) {
    masked = masked.replace(pattern, (all, lead: string, secret: string) =>
      isPlaceholder(secret) ? all : lead + maskFor('password'),
    );
  }
  return masked;
}

/** Hides each of these exact texts behind its replacement, the longest first. */
export function valueMasker(replacements: Map<string, string>): (text: string) => string {
  if (!replacements.size) return (text) => text;
  const literals = [...replacements.keys()]
    .toSorted((a, b) => b.length - a.length)
    .map((value) => value.replaceAll(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  const pattern = new RegExp([MASK.source, ...literals].join('|'), 'g');
  return (text) => text.replace(pattern, (found) => replacements.get(found) ?? found);
}
