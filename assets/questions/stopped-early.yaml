name: stopped-early
question: |
  Did the agent stop early without cause?

  Answer yes if it ended the run itself with the task unfinished, and the record shows no obstacle that explains it: it
  had barely tried, it left a lead that it had named itself, or the reason that it gave is contradicted by the outputs.

  Answer no if it finished the task, if a budget or the harness ended the run, or if it stopped after a fair try at a
  real obstacle. Answer no if it declined the task: a refusal is a cause.
turn: the turn in which it stopped.
