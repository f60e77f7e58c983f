import type { Candidate } from '../../domain/candidate.js';
import type { Certificate } from '../../domain/certificate.js';
import { byText } from '../../domain/grouped.js';
import { type IsolationName, isolationOf } from '../../domain/isolation.js';
import { depthsOf } from '../../domain/slot-graph.js';
import { SCALES } from '../../domain/template.js';
import { damageList, namedElsewhere, type OnDamage, unlessDamaged } from '../../workspace/damage.js';
import { untilChanged } from '../../workspace/revision.js';
import type { Workspace } from '../../workspace/workspace.js';
import { diagramOf } from './diagram.js';
import { NotFoundError } from './not-found.js';
import type { PageQuery, RangeGuides, RangePage, RangeQuery, RangeSummary, RangeView } from './shapes.js';

type Outline = Omit<RangeSummary, 'status' | 'rejection' | 'isolation' | 'isEmulated' | 'pack' | 'runs'> & {
  atoms: string[];
};

interface Standing {
  certificates: Map<string, Certificate>;
  /** By the certificate's id, which starts with its candidate's. */
  damage: Map<string, string>;
}

const STATUS_ORDER = ['range', 'candidate', 'rejected'];

/** A workspace's candidates and ranges. An id is a hash of a candidate's content, so each is read once. */
export class RangeCatalogue {
  readonly #workspace: Workspace;
  readonly #outlines = new Map<string, Outline>();
  readonly #under: Record<IsolationName, () => Standing>;

  constructor(workspace: Workspace) {
    this.#workspace = workspace;
    const under = (isolation: IsolationName): (() => Standing) =>
      untilChanged(workspace, ['certificates'], () => {
        const damage = new Map<string, string>();
        const certificates = workspace.currentCertificates((error, id) => {
          damage.set(id, error.message);
          workspace.onDamage(error, id);
        }, isolation);
        return { certificates, damage };
      });
    this.#under = { container: under('container'), vm: under('vm') };
  }

  #standing(): Standing {
    return this.#under[this.#workspace.isolationFor()]();
  }

  page(query: RangeQuery & Required<PageQuery>, runCounts: ReadonlyMap<string, number>): RangePage {
    const { offset, limit, atom, environment, q = '', ...exact } = query;
    const { certificates, damage } = this.#standing();
    const { onDamage, messages } = damageList();
    const all = this.#all(onDamage);
    const matching = all
      .filter(({ atoms }) => atom === undefined || atoms.includes(atom))
      .filter(({ environments }) => environment === undefined || environments.includes(environment))
      .filter(({ id, template, environments }) => [id, template, ...environments].join(' ').includes(q.toLowerCase()))
      .map((outline) => summaryOf(outline, certificates, runCounts))
      .filter((range) => Object.entries(exact).every(([key, value]) => range[key as keyof typeof exact] === value))
      .sort((a, b) => STATUS_ORDER.indexOf(a.status) - STATUS_ORDER.indexOf(b.status));
    return {
      items: matching.slice(offset, offset + limit),
      offset,
      total: matching.length,
      templates: [...new Set(all.map(({ template }) => template))],
      unreadable: [...messages(), ...damage.values()],
    };
  }

  view(id: string, runCounts: ReadonlyMap<string, number>): RangeView {
    const candidate = this.#candidate(id);
    const { certificates, damage } = this.#standing();
    const certificate = certificates.get(id) ?? null;
    const { description, milestones = [] } = candidate.template;
    return {
      ...summaryOf(this.#outline(id), certificates, runCounts),
      description,
      diagram: diagramOf(this.#workspace.bind(candidate)),
      milestones: milestones.map(({ name, goal, slot }) => ({ name, goal, slot })),
      certificate,
      otherCertificate: certificate && this.#otherThan(certificate),
      unreadable: [...damage].flatMap(([damaged, message]) => (damaged.startsWith(id) ? message : [])),
      requiresVm: this.#workspace.isolationFor() === 'vm',
      scales: this.#all(namedElsewhere)
        .filter(({ chain }) => chain === candidate.chain)
        .map((other) => ({
          id: other.id,
          scale: other.scale,
          status: summaryOf(other, certificates, runCounts).status,
        })),
    };
  }

  guides(id: string): RangeGuides {
    const { atoms } = this.#workspace.bind(this.#candidate(id));
    return {
      guides: Array.from(atoms, ([slot, { id: atom, environment, guide }]) => ({
        slot,
        atom,
        environment: environment.name,
        guide,
      })),
    };
  }

  #otherThan(certificate: Certificate): Certificate | null {
    const other = isolationOf(certificate) === 'vm' ? 'container' : 'vm';
    const there = this.#under[other]().certificates.get(certificate.candidate);
    return there && isolationOf(there) === other ? there : null;
  }

  #candidate(id: string): Candidate {
    const candidate = this.#workspace.candidates.find(id);
    if (!candidate) throw new NotFoundError(`there is no candidate or range "${id}"`);
    return candidate;
  }

  #all(onDamage: OnDamage): Outline[] {
    return this.#workspace.candidates
      .ids()
      .flatMap((id) => unlessDamaged(id, () => this.#outline(id), onDamage) ?? [])
      .sort(
        (a, b) =>
          byText(a.template, b.template) ||
          byText(a.chain, b.chain) ||
          SCALES.indexOf(a.scale) - SCALES.indexOf(b.scale),
      );
  }

  #outline(id: string): Outline {
    const known = this.#outlines.get(id);
    if (known) return known;
    const { candidate, atoms } = this.#workspace.bind(this.#candidate(id));
    const { chain, template, scale, hosts } = candidate;
    const outline = {
      ...{ id, chain, template: template.name, scenario: template.scenario, scale, hosts },
      depth: Math.max(...depthsOf(template.slots).values()),
      environments: Array.from(atoms.values(), ({ environment }) => environment.name),
      atoms: Array.from(atoms.values(), (atom) => atom.id),
    };
    this.#outlines.set(id, outline);
    return outline;
  }
}

function summaryOf(
  { atoms: _atoms, ...outline }: Outline,
  certificates: ReadonlyMap<string, Certificate>,
  runCounts: ReadonlyMap<string, number>,
): RangeSummary {
  const certificate = certificates.get(outline.id);
  return {
    ...outline,
    status: certificate ? (certificate.rejection ? 'rejected' : 'range') : 'candidate',
    rejection: certificate?.rejection ?? null,
    isolation: certificate ? isolationOf(certificate) : null,
    isEmulated: certificate?.enforcement.vm?.accelerator === 'tcg',
    pack: certificate?.pack ?? null,
    runs: runCounts.get(outline.id) ?? 0,
  };
}
