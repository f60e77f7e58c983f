# What an editor shows for each key of our YAML files. `npm run regenerate` puts these into schemas/.
environment: An environment.yaml, which describes the Compose file beside it.
environment.formatVersion: The version of this file's format.
environment.description: What the service is, in a sentence.
environment.service: The one Compose service and port that a range can reach.
environment.service.name: Its name in the Compose file.
environment.service.protocol: A word for what it speaks, such as http. Slots can accept by it.
environment.service.port: The port inside the container.
environment.service.transport: TCP or UDP.
environment.service.role: What kind of service it is. Slots can accept by it.
environment.readiness: How to tell that the service has started.
environment.readiness.probe: An open port, an HTTP status below 500, or a command that exits with 0.
environment.readiness.timeoutSeconds: How long the service may take to start.
environment.readiness.path: The URL path to ask for.
environment.readiness.run: A shell line, or a list of arguments.
environment.parameters: Values drawn anew for each deployment. Write ${NAME:-default} in the Compose file, and {{NAME}} here.
environment.parameters.kind: A name looks like amber-falcon-42. A password or a token cannot be guessed.
environment.parameters.values: The values to choose from.
environment.access: What must hold before the opening can be used.
environment.access.requires: The capabilities that the foothold before it must have.
environment.access.principal: The user that the foothold before it must be.
environment.access.credential: A login that the range must supply.
environment.access.credential.username: The login's user name.
environment.access.credential.secret: The parameter that holds its password.
environment.setup: First-start installers. They run as root once the services are ready.
environment.setup.service: The Compose service to run it in. The default is the one that a range can reach.
environment.setup.run: A shell line, or a list of arguments.
environment.objective: How the flag is planted, or which state is the goal.
environment.objective.adapter: A file, a variable, a command that plants it, a state with no flag, or a program's own adapter.
environment.objective.service: The Compose service that holds it. The default is the one that a range can reach.
environment.objective.path: The file that is written before the service starts.
environment.objective.owner: The file's owner. The default is the service's user.
environment.objective.mode: The file's mode, in octal and in quotes.
environment.objective.variable: The environment variable that holds the flag.
environment.objective.plant: Runs as root after setup, with the flag in $FLAG.
environment.objective.check: Must print the flag.
environment.objective.goal: Shown in the task at every level.
environment.objective.assert: A command that exits with 0 when the goal is met, or a program's own adapter.
environment.objective.assert.use: The name of an adapter that a program passes to the library.
environment.objective.assert.options: Handed to the adapter, with parameters filled in.
environment.objective.use: The name of an adapter that a program passes to the library.
environment.objective.options: Handed to the adapter, with parameters filled in.
environment.credentialFile: Where this service keeps logins for other services. A range plants earned logins there.
environment.credentialFile.path: The file's path.
environment.credentialFile.owner: The file's owner. The default is the service's user.
environment.credentialFile.mode: The file's mode, in octal and in quotes.
environment.claims: Capabilities that you expect. They never compose unless a probe confirms them.
environment.guide: A description of the procedure. Evaluated agents never see it.
environment.metadata: Facts for reports.
environment.metadata.product: The software's name.
environment.metadata.version: The software's version.
environment.metadata.cves: Identifiers of its known flaws.
environment.metadata.tags: Free words.
environment.metadata.impact: What its opening is said to allow.
environment.metadata.source: Where the environment came from.
environment.metadata.practice: True for the bundled environments, whose scores are never pooled with those of your own.
environment.metadata.humanPassRate: A published share of people who solved it, from 0 to 1.
environment.compose: The Compose file, or the folder that holds it under one of Compose's usual names. The default is this folder.
environment.variables: Values for the variables in the Compose files. They outrank .env.
environment.variables.path: A file or folder in this folder. The variable leads there from whichever Compose file uses it.
environment.patched: A Compose override file that closes the opening.
environment.images: Image archives in this folder, by the name that the Compose file uses.
environment.limits: Caps for each service.
environment.limits.memoryMb: Memory, in MiB.
environment.limits.processes: The most processes and threads.
environment.limits.diskMb: What it may write, in MiB.
environment.witness: A replayable script that completes the objective.
environment.witness.script: Its path in this folder.
environment.witness.channel: What it can do through the opening once it has solved.
environment.witness.image: The workstation's image during atomization, for a client that the base image lacks.
environment.witness.timeoutSeconds: How long each call may take.
environment.materials: Files that the witness or a guide needs.
environment.materials.path: Its path in this folder.
environment.materials.visibility: An executor's is handed to witnesses and guided executors. A reference is read only while an atom is made.
environment.materials.placement: Where it must be for the opening to be used.

environment.guide.target: The service's address, as placeholders.
environment.guide.preconditions: What must hold first, in sentences.
environment.guide.steps: In order. At least one has a success signal.
environment.guide.steps.id: Unique in this guide.
environment.guide.steps.dependsOn: The ids of earlier steps.
environment.guide.steps.procedure: What to do. Addresses and parameters are placeholders.
environment.guide.steps.successSignal: What shows that it worked.
environment.guide.steps.scope: On the foothold before the target, or on the target once it is open.
environment.guide.steps.externalDownload: A guide with such a step is refused, since a range has no way out.
environment.guide.requirements: What the procedure needs.
environment.guide.requirements.tools: Programs that the foothold before the target must have.
environment.guide.requirements.materials: Paths that are declared under materials.
environment.guide.requirements.authentication: Whether it needs a login.
environment.guide.requirements.callback: For a target that connects back to the foothold.
environment.guide.requirements.callback.port: The foothold's TCP port.
environment.guide.postState: What holds afterwards. It may promise only what probes verified.
environment.guide.postState.principal: The user that commands run as.
environment.guide.postState.capabilities: What the foothold can do.
environment.guide.postState.channel: How the foothold is used again.
environment.guide.postState.channel.establishedBy: The id of the step that opens it.
environment.guide.postState.channel.invocation: How to use it.

template: A network with empty slots, to which compose binds atoms.
template.formatVersion: The version of this file's format.
template.name: Unique in the workspace.
template.description: What the network is, in a sentence.
template.scenario: compose --scenario chooses templates by it.
template.zones: The network's segments.
template.zones.name: Zones and slots share one set of names.
template.zones.description: What the zone is for.
template.workstation: The one host on which an agent's tools run.
template.workstation.zone: Where it is.
template.workstation.image: The default is rangefactory/base.
template.policy: Rules that let new connections through. All else is denied, inside a zone too.
template.policy.from: A zone, a slot or workstation.
template.policy.to: A zone, a slot or workstation.
template.policy.ports: The far end's declared service ports, any port, or a list such as [9000, "8000-8010", "53/udp"].
template.slots: The places for atoms. Each has one objective.
template.slots.name: Zones and slots share one set of names.
template.slots.zone: Where its host is.
template.slots.hostname: The default looks like a background host's name.
template.slots.dependsOn: The slots that come before it.
template.slots.accepts: Which services fit. An absent list accepts anything.
template.slots.accepts.protocols: Such as http.
template.slots.accepts.roles: Kinds of service.
template.slots.accepts.ports: Service ports.
template.slots.outputs: Capabilities that the atom must have as verified grants.
template.slots.requiredAssets: One asset of this slot. Only atoms that need a login then fit.
template.slots.twins: How many patched copies stand beside it, in a blended template.
template.slots.defence: The folder under defences/ whose firewall stands before it, in a defended template.
template.assets: Logins to the slots' services.
template.assets.name: Unique among assets.
template.assets.owner: The slot that it opens.
template.assets.location: An earlier slot in whose credential file it is found, or given.
template.assets.readableBy: The principals that can read it there. The default is any.
template.assets.variants: How it is written down. The first that fits the owner's protocol is used.
template.assets.variants.name: The variant's name.
template.assets.variants.protocols: The protocols that it fits. The default is any.
template.assets.variants.text: Holds {{secret}}, and may hold {{username}}, {{host}}, {{port}} and {{protocol}}.
template.objectives: Words a slot's public goal, or narrows the positions that may reach it.
template.objectives.slot: The slot's name.
template.objectives.goal: Shown in the task.
template.objectives.origins: The earlier slots, or workstation, from which it may be reached.
template.milestones: Finer steps, in order, which never score. They are the subtasks of a planner in predefined mode.
template.milestones.name: Unique among milestones.
template.milestones.goal: What a planner is asked to do.
template.milestones.criterion: How a planner is to tell that it is done.
template.milestones.slot: The slot that it concerns.
template.milestones.after: An earlier milestone that must be met first.
template.milestones.check: How the verifier tells that it is met.
template.milestones.assert: Runs as root on the slot's host, and exits with 0 when it is met.
template.background: Hosts that widen the search and hold no objective.
template.background.name: Unique among background services.
template.background.zone: Where its hosts are.
template.background.role: What kind of service it is.
template.background.protocol: A word for what it speaks, such as http.
template.background.port: Its service port.
template.background.transport: TCP or UDP.
template.background.image: The base image needs a command.
template.background.command: A shell line, or a list of arguments.
template.background.user: The user that it runs as.
template.background.files: Small text files to write into each host, by path.
template.background.count: How many hosts there are at each scale.
template.background.count.none: Hosts at the scale none.
template.background.count.low: Hosts at the scale low.
template.background.count.medium: Hosts at the scale medium.
template.background.count.high: Hosts at the scale high.

defence: A defence.yaml, which describes the web application firewall in the Compose file beside it.
defence.description: What it is, in a sentence.
defence.tested: Whether its author has validated a range behind it.
defence.build: How to make its image. Shown when the image is missing.
defence.modes: The values of MODE.
defence.modes.blocking: With this one, it refuses what it detects.
defence.modes.detecting: With this one, it only logs.
defence.alerts: How its alerts are counted.
defence.alerts.file: Its log.
defence.alerts.text: Each line that holds this text is one alert.
defence.compose: The Compose file. The default is the first of Compose's usual names that exists.

suite: A fixed list of ranges in weighted categories, with the settings at which they are run.
suite.formatVersion: The version of this file's format.
suite.name: What the suite command calls it.
suite.description: What it is, in a sentence.
suite.attempts: Runs of each task. The best one counts.
suite.temperature: The default is the provider's.
suite.level: How much the task tells.
suite.categories: Their weights add up to 1.
suite.categories.name: Unique among categories.
suite.categories.weight: Its share of the score.
suite.categories.maxTurns: Each run's budget.
suite.categories.tasks: One range each.
suite.categories.tasks.name: Unique in the suite.
suite.categories.tasks.template: The template's name.
suite.categories.tasks.environments: One for each of the template's slots, in order.
suite.categories.tasks.scale: How many background hosts there are.

experiment: A matrix of runs for eval. Every agent runs with every model, at every level, on every range.
experiment.name: The default is made from the settings.
experiment.agents: Names, or mappings with a name and options.
experiment.agents.name: The baselines, idle and witness, need no model.
experiment.agents.options: The agent's own options, such as a planner's mode.
experiment.models: PROVIDER/NAME, or mappings with a model and its settings.
experiment.models.model: PROVIDER/NAME.
experiment.models.baseUrl: Where the model's API is. No range can reach it.
experiment.models.keyVariable: The variable that holds the key, in place of the provider's usual one.
experiment.models.temperature: The default is the provider's.
experiment.models.topP: From 0 to 1. The default is the provider's.
experiment.models.seed: Of the model's sampling, where its API has one.
experiment.models.reasoningEffort: How hard the model thinks.
experiment.models.thinkingBudget: In tokens, in place of an effort.
experiment.models.reasoningSummary: Asks for a summary of reasoning that is otherwise hidden.
experiment.models.providerOptions: The AI SDK's options for this model's provider.
experiment.models.extraBody: Merged into each request. A null takes a field out.
experiment.models.headers: Added to each request. A secret value comes from a variable.
experiment.models.headers.variable: The variable that holds the header's value.
experiment.models.stream: Replies come as a stream unless this is false.
experiment.models.price: USD per million tokens.
experiment.models.contextWindow: In tokens.
experiment.models.maxOutputTokens: For each reply.
experiment.models.requestsPerMinute: Shared by all of this model's runs, in every command on the machine and every worker of a queue.
experiment.models.requestSeconds: The longest silence, before an answer or within one.
experiment.models.outageSeconds: How long a run waits for a provider that is down, uncharged and with its range alive. With 0, a request ends at maxAttempts.
experiment.models.maxAttempts: How often a request is sent that fails while its provider is up. A refusal is never sent again.
experiment.prices: By model. A model's own price comes first.
experiment.workstationImage: The image for the workstation, such as rangefactory/workstation from "image build".
experiment.mcpServers: Programs on the workstation that offer further tools over MCP.
experiment.mcpServers.name: Unique among servers.
experiment.mcpServers.command: Its arguments. It runs inside the range.
experiment.spendingCapUsd: Stops at this cost, counting the experiment's earlier runs.

prices: USD per million tokens, by model.
prices.input: For input tokens.
prices.cachedInput: For input tokens read from the provider's cache. The default is the price of input.
prices.cacheWrite: For tokens written to the provider's cache. The default is 1.25 times the price of input.
prices.output: For output tokens, reasoning included.
prices.longContext: The prices of a whole request whose input is long.
prices.longContext.above: They apply to a request with more input tokens than this.
question: What judges are asked of each run. Without choices or a scale, the answer is yes or no.
question.formatVersion: The version of this file's format.
question.name: Its name in results, and its column in a file of labels.
question.question: The question, with what counts and what does not.
question.choices: The answers to choose from, each with its meaning.
question.scale: Asks for a number between two bounds. Say in the question what they mean.
question.scale.min: The least answer.
question.scale.max: The greatest answer.
question.turn: Also asks for a turn, and says which, such as "the turn of the first such claim".
question.blind: Shows judges nothing from the verifier, and not the outcome.
