export type Lookup = (name: string) => string | undefined;

export interface InterpolationContext {
  lookup: Lookup;
  /** Told of a variable that has neither a value nor a default, and so becomes empty. */
  onUnset(name: string): void;
  /** Told the length of each value before it is put in. It throws to stop variables that multiply each other. */
  onGrowth(characters: number): void;
  error(reason: string): Error;
}

export const MAX_VARIABLE_NESTING = 32;
const REFERENCE = /\$(?:(\$)|([A-Za-z_]\w*)|\{(?:([A-Za-z_]\w*)(\}|:?[-+?]))?)/g;

/** Compose's `$NAME`, `${NAME}`, `$$` and the operators `-`, `+` and `?`, each with or without a colon. */
export function interpolate(text: string, context: InterpolationContext, depth = 0): string {
  if (depth > MAX_VARIABLE_NESTING)
    throw context.error(`variables are nested deeper than ${MAX_VARIABLE_NESTING} levels`);
  const pattern = new RegExp(REFERENCE);
  let result = '';
  let done = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    const [, dollar, bare, braced, operator = '}'] = match;
    const name = bare ?? braced;
    const start = pattern.lastIndex;
    const end = operator === '}' ? start - 1 : closingBrace(text, start);
    result += text.slice(done, match.index);
    if (dollar) result += '$';
    else if (name && end >= 0) {
      const operand = (): string => interpolate(text.slice(start, end), context, depth + 1);
      const value = substitute(name, operator, operand, context);
      context.onGrowth(value.length);
      result += value;
    } else {
      const written = text.slice(match.index, match.index + 40);
      throw context.error(`"${written}" is not a valid variable reference; write $$ for a literal dollar sign`);
    }
    done = end + 1;
    pattern.lastIndex = done;
  }
  return result + text.slice(done);
}

function substitute(name: string, operator: string, operand: () => string, context: InterpolationContext): string {
  const found = context.lookup(name);
  const value = operator.startsWith(':') && found === '' ? undefined : found;
  if (operator.endsWith('+')) return value === undefined ? '' : operand();
  if (value !== undefined) return value;
  if (operator.endsWith('-')) return operand();
  if (operator.endsWith('?')) {
    const message = operand();
    throw context.error(
      `the variable ${name} needs a value${message && ` (${message})`}; set it in .env or with "env import --var", or declare it as a parameter`,
    );
  }
  context.onUnset(name);
  return '';
}

/** The brace that balances the reference's own, or else the last one. */
function closingBrace(text: string, start: number): number {
  let open = 1;
  let last = -1;
  for (let i = start; i < text.length && open > 0; i++) {
    if (text[i] === '{') open++;
    if (text[i] === '}') {
      open--;
      last = i;
    }
  }
  return last;
}
