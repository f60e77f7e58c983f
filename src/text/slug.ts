const LONGEST_SLUG = 80;

/** Small letters, digits and hyphens, fit for a file's name or a LaTeX label. */
export function slugOf(text: string): string {
  const words = text.toLowerCase().match(/[a-z0-9]+/g) ?? [];
  return words.join('-').slice(0, LONGEST_SLUG).replace(/-$/, '');
}
