import { InputError } from '../../domain/errors.js';
import type { DisplayNames } from '../../report/display-names.js';
import { hopCohorts } from '../../report/hop-cohorts.js';
import { hopSections } from '../../report/hop-sections.js';
import { namedElsewhere } from '../../workspace/damage.js';
import { runIndexOf } from '../../workspace/index/run-index.js';
import type { Workspace } from '../../workspace/workspace.js';
import { Recent } from './recent.js';
import type { RunList } from './run-list.js';
import type { HopsView, RunFilter } from './shapes.js';

const VIEWS_KEPT = 8;

/** The fits of the `hops` command, under a filter. Each is made once, until the runs change. */
export class HopFits {
  readonly #workspace: Workspace;
  readonly #list: RunList;
  readonly #names: DisplayNames | undefined;
  readonly #views = new Recent<HopsView>(VIEWS_KEPT);

  constructor(workspace: Workspace, list: RunList, names?: DisplayNames) {
    this.#names = names;
    this.#workspace = workspace;
    this.#list = list;
  }

  under(wanted: RunFilter): HopsView {
    const index = runIndexOf(this.#workspace);
    const filter = this.#list.indexed(wanted);
    return this.#views.get(JSON.stringify([index.revision(), filter]), () => {
      try {
        const cohorts = hopCohorts(index.reported(filter, namedElsewhere), this.#names);
        return {
          cohorts: cohorts.map((cohort) => ({ ...cohort, sections: hopSections([cohort], 'full') })),
          refused: null,
        };
      } catch (error) {
        if (error instanceof InputError) return { cohorts: [], refused: error.message };
        throw error;
      }
    });
  }
}
