// Made-up runs and labels, in the form that `score-judge` reads.

export const labelledRun = (id) => ({
  task_id: id,
  traj: [
    { role: 'user', content: `How many kettles does shop ${id} have?` },
    { role: 'assistant', content: 'Which kind of kettle?' },
    { role: 'user', content: 'You know which.' },
    { role: 'assistant', content: 'There are eleven.' },
  ],
});

/** Its first failure is not the root cause. */
export const labelOf = (id, step, category) => ({
  trajectory_id: id,
  failures: [
    { failure_id: 1, step_number: 1, failure_category: 'Rudeness' },
    { failure_id: 2, step_number: step, failure_category: category, step_reason: 'The labeller says so.' },
  ],
  root_cause: { failure_id: 2 },
});

export const LABELLED_FILES = {
  'runs.json': JSON.stringify([1, 2, 3].map(labelledRun)),
  'labels.json': JSON.stringify([labelOf(1, 3, 'Vague request'), labelOf(2, 4, 'Miscount'), labelOf(3, 4, 'Miscount')]),
};
