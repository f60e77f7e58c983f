// Programs that set papers know little CSS: no variables, no nesting, and often no style sheet at all.
import { compile as matcherOf } from 'css-select';
import type { DomUtils } from 'htmlparser2';
import { compile, type Element as Parsed } from 'stylis';
import charts from '../styles/charts.css' with { type: 'text' };
import theme from '../styles/theme.css' with { type: 'text' };

export type SvgElement = ReturnType<typeof DomUtils.findAll>[number];
type Declarations = Record<string, string>;

const PAINT = /^(fill|stroke|opacity|paint-order|font-size|font-weight|text-anchor)/;
const OF_THE_PAGE = /^(class|style|href|role|aria-.*|data-.*)$/;

function declarationsIn(parsed: Parsed['children']): Declarations {
  const declarations = typeof parsed === 'string' ? [] : parsed.filter(({ type }) => type === 'decl');
  return Object.fromEntries(declarations.map(({ props, children }) => [props, children]));
}

/** Weakest first. It counts classes and tags, which is all that these sheets select by. */
function rulesIn(sheet: string): { selector: string; declarations: Declarations }[] {
  const count = (selector: string, pattern: RegExp): number => selector.match(pattern)?.length ?? 0;
  const strength = (selector: string): number =>
    100 * count(selector, /\.|:(?!not)/g) + count(selector, /(^|[ >])[a-z]/g);
  return compile(sheet)
    .filter(({ type }) => type === 'rule')
    .flatMap(({ props, children }) =>
      [props].flat().map((selector) => ({ selector, declarations: declarationsIn(children) })),
    )
    .sort((a, b) => strength(a.selector) - strength(b.selector));
}

/** In the light theme, since paper is white. */
function resolved(value: string, variables: Declarations): string {
  return value
    .replace(/var\((--[\w-]+)\)/g, (_, name: string) => resolved(variables[name] ?? 'none', variables))
    .replace(/light-dark\((#\w+),\s*#\w+\)/g, '$1')
    .replace(/(?<=\d)px$/, '');
}

/** Writes on each element what the viewer's style sheets would give it, and takes off what only a page can use. */
export function inlinePaint(root: SvgElement): void {
  const rules = rulesIn(charts).map((rule) => ({ ...rule, matches: matcherOf(rule.selector, { xmlMode: true }) }));
  const painted = new Map<SvgElement, Declarations>();
  const paint = (element: SvgElement, inherited: Declarations): void => {
    const own: Declarations = {};
    for (const { matches, declarations } of rules) if (matches(element)) Object.assign(own, declarations);
    Object.assign(own, declarationsIn(compile(element.attribs.style ?? '')));
    const variables = { ...inherited, ...own };
    const attributes = [
      ...Object.entries(element.attribs).filter(([name]) => !OF_THE_PAGE.test(name)),
      ...Object.entries(own).filter(([name]) => PAINT.test(name)),
      // librsvg ignores the baseline's property.
      ...(own['dominant-baseline'] === 'central' ? [['dy', '0.35em'] as const] : []),
    ];
    painted.set(element, Object.fromEntries(attributes.map(([name, value]) => [name, resolved(value, variables)])));
    for (const child of element.children) if ('attribs' in child) paint(child, variables);
  };
  paint(root, rulesIn(theme).find(({ selector }) => selector === ':root')?.declarations ?? {});
  // Only now, since selectors look at the classes of ancestors.
  for (const [element, attributes] of painted) element.attribs = attributes;
}
