const quoted = (word: string): string => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`);

/** As a shell reads it. */
export const commandLine = (words: readonly string[]): string => words.map(quoted).join(' ');
