import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { z } from 'zod';
import { InputError } from '../domain/errors.js';
import { readYamlFile } from '../input/yaml-file.js';

const BUNDLED = fileURLToPath(new URL('../../assets/images', import.meta.url));
const PREFIX = 'rangefactory/';
export const MAX_PACKAGES = 500;
/** Debian's rule, without the endings that apt would read as an order or a pattern. */
const PACKAGE_NAME = /^[a-z0-9][a-z0-9+.-]{0,98}[a-z0-9+]$/;

/** What an image is made of, beside Debian's essential packages. */
const Recipe = z.strictObject({
  packages: z.array(z.string().regex(PACKAGE_NAME)),
  /** Leaves out the essential packages, and runs no package's scripts. */
  unpackOnly: z.boolean().optional(),
  /** A shell command that runs in the image, last of all. */
  finish: z.string().optional(),
});
export type Recipe = z.infer<typeof Recipe>;

export const bundledRecipes = (): string[] =>
  readdirSync(BUNDLED)
    .map((file) => file.replace(/\.yaml$/, ''))
    .sort();

export const imageOfRecipe = (recipe: string): string => PREFIX + recipe;

/** The bundled recipe that makes this image, if one does. */
export const recipeOfImage = (image: string): string | undefined =>
  bundledRecipes().find((recipe) => imageOfRecipe(recipe) === image);

/** How to get an image that a bundled recipe makes. */
export function buildAdvice(image: string): string | undefined {
  const recipe = recipeOfImage(image);
  return recipe && `Build it with "rangefactory image build ${recipe}".`;
}

export const readRecipe = (name: string): Promise<Recipe> => readYamlFile(join(BUNDLED, `${name}.yaml`), Recipe);

export function withPackages(recipe: Recipe, added: readonly string[]): Recipe {
  const odd = added.find((name) => !PACKAGE_NAME.test(name));
  if (odd !== undefined)
    throw new InputError(
      `${JSON.stringify(odd)} is not the name of a Debian package, which has 2 to 100 lowercase letters, digits, "+", "-" and "."`,
    );
  const packages = [...new Set([...recipe.packages, ...added])].sort();
  if (packages.length > MAX_PACKAGES) throw new InputError(`an image may name at most ${MAX_PACKAGES} packages`);
  return { ...recipe, packages };
}
