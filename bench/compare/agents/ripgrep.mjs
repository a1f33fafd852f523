const quote = (text) => `'${text.replaceAll("'", `'\\''`)}'`;

/** The search that a model would type when the agent offers no search tool. */
export const ripgrep = ({ pattern, path }) => `rg -n ${quote(pattern)} ${quote(path)}`;
