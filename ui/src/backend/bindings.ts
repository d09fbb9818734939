// Generated from the Rust types by src-tauri/core/src/bindings.rs. Do not edit.

export type Activity = "idle" | "working" | "waiting";

export type AgentEntry = { listing: AgentListing, form: AgentForm, inFile: boolean, 
/**
 * The command and arguments that apply if the form names no command or URL.
 */
usualCommand: Array<string> | null, };

export type AgentForm = { id: string, 
/**
 * Here and below, empty text means that the entry leaves it out.
 */
title: string, command: string, args: Array<string>, env: Array<FormVariable>, disabled: boolean, authMethodId: string, writePolicy: WritePolicy, sandbox: boolean, url: string, token: FormValue | null, cwd: string, localAccess: boolean, publishServers: Array<string>, publishProject: boolean, publishAsks: boolean, };

export type AgentList = { agents: Array<AgentListing>, 
/**
 * Mistakes in the settings file, each naming the file and line.
 */
problems: Array<string>, 
/**
 * What in it is ignored, or hides another agent.
 */
warnings: Array<string>, settingsPath: string, };

export type AgentListing = { id: string, 
/**
 * The dropdown value: `acp:<id>`.
 */
model: string, title: string, source: AgentSource, 
/**
 * False when its command was not found.
 */
available: boolean, 
/**
 * The program that would be started, or the origin of the address that would be dialled.
 */
program: string | null, 
/**
 * The shell command that installs a known agent.
 */
install: string | null, 
/**
 * Why it is not available, where there is more to say than that its command was not found.
 */
obstacle: string | null, };

/**
 * What the agent said it can do when it last started.
 */
export type AgentOffer = { 
/**
 * Null until the agent has started for this thread.
 */
images: boolean | null, signIn: Array<SignInMethod>, signOut: boolean, 
/**
 * It works on a clone of its own, asks nothing, and goes on without Tiller.
 */
worksRemotely?: boolean, 
/**
 * It takes a message during a turn.
 */
steers: boolean, 
/**
 * It can copy a session. Null until that is known.
 */
forks: boolean | null, };

export type AgentReadReach = { 
/**
 * The dropdown value. Null for the built-in agent, which runs every native model.
 */
model: string | null, title: string, reach: ReadReach, 
/**
 * Says how far the rule holds, in a sentence for the user.
 */
detail: string, };

export type AgentReport = { 
/**
 * The name and version that the agent gives.
 */
agent: string, 
/**
 * By their ACP names, such as `promptCapabilities.image`.
 */
capabilities: Array<string>, authMethods: Array<SignInChoice>, 
/**
 * What would become of each MCP server.
 */
mcpServers: Array<McpDelivery>, warnings: Array<string>, };

/**
 * A conversation that the agent has stored.
 */
export type AgentSession = { id: string, title: string, 
/**
 * In ISO 8601.
 */
updatedAt: string | null, 
/**
 * The thread that already holds it.
 */
threadId: string | null, };

export type AgentSessions = { sessions: Array<AgentSession>, 
/**
 * The cursor of the next page.
 */
next: string | null, };

export type AgentSource = "settings" | "known" | "registry" | "demo";

/**
 * The payload of the `agent-update` event. It is emitted only after it is stored.
 */
export type AgentUpdate = { threadId: string, 
/**
 * One more than the thread's previous batch. After a gap, open the thread again.
 */
seq: number, changes: Array<Change>, };

export type Answer = { 
/**
 * Without one the request is declined: by its `reject_once` option, else as cancelled.
 */
optionId?: string, 
/**
 * Why it is rejected. The agent is told.
 */
reason?: string, 
/**
 * For an alterable edit: the hunks to take, counted from 0.
 */
hunks?: Array<number>, 
/**
 * For an alterable edit: what to write instead.
 */
content?: string, 
/**
 * For a form, by field name.
 */
values?: { [key in string]: JsonValue }, };

/**
 * What `tiller run --approve` allows unasked.
 */
export type Approve = "all" | "edits" | "none";

export type AsideVoice = "task" | "reply" | "thought";

export type Blame = { lines: Array<BlamedLine>, turns: Array<BlamedTurn>, };

export type BlamedLine = { text: string, 
/**
 * An index into `turns`. Null where no thread wrote it.
 */
turn: number | null, };

export type BlamedTurn = { threadId: string, title: string, 
/**
 * The prompt's.
 */
entryId: number, 
/**
 * Counted from 1.
 */
turn: number, 
/**
 * Its first line.
 */
prompt: string, at: number, };

export type Block = { "type": "text", text: string, } | { "type": "image", mimeType: string, data: string, } | { "type": "audio", mimeType: string, data: string, } | { "type": "link", uri: string, name: string, } | { "type": "resource", uri: string, text: string | null, };

/**
 * Where a thread stood before a prompt. The turn is all that comes after.
 */
export type Bookmark = { seq: number, total: number, };

export type BranchPosition = { 
/**
 * The top folder of the work tree.
 */
top: string, 
/**
 * Null with a detached head.
 */
branch: string | null, 
/**
 * Null before the first commit.
 */
head: string | null, 
/**
 * The branch that this one is to be merged into.
 */
base: Distance | null, 
/**
 * Where a push goes.
 */
remote: string | null, 
/**
 * Null if the remote has no such branch, as far as the last fetch knows.
 */
pushed: Distance | null, 
/**
 * The latest of those that the base lacks, newest first.
 */
commits: Array<Commit>, operation: GitOperation | null, conflicts: Array<Conflict>, };

/**
 * What a worktree could start from.
 */
export type Branches = { 
/**
 * Null if the project is on no branch.
 */
current: string | null, 
/**
 * Local ones first, and in each group the latest first.
 */
all: Array<string>, };

/**
 * The payload of the `news` event. A thread that has a task tells of itself in `agent-update`.
 */
export type Bulletin = { threads: Array<ThreadSummary>, 
/**
 * The ids of threads that were deleted.
 */
deleted: Array<string>, 
/**
 * Tiller was launched again.
 */
summons: Summons | null, };

export type Change = { "type": "add", entry: Entry, } | { "type": "append", entryId: number, text: string, } | { "type": "replace", entry: Entry, } | { "type": "state", state: ThreadState, } | { "type": "session", session: SessionInfo, };

export type ChangeCounts = { files: number, 
/**
 * How many of those are empty folders.
 */
folders?: number, added: number, removed: number, 
/**
 * How many of the files may be someone else's work.
 */
doubtful: number, 
/**
 * What happened that the files cannot show, such as what git did.
 */
remarks?: Array<string>, 
/**
 * Set if the files are in a folder that was added to the thread.
 */
addedFolder?: string, };

export type ChangeSize = { files: number, added: number, removed: number, };

export type ChangedFile = { 
/**
 * Names this very change: it is another once the file's change is.
 */
id: string, path: string, 
/**
 * The path that a renamed file had. Its lines are counted against what was there.
 */
oldPath?: string, status: FileStatus, added: number, removed: number, mark: Mark, 
/**
 * Why it may not be the agent's work.
 */
doubt: string | null, };

export type CheckNarration = { 
/**
 * Whole lines of plain text.
 */
text: string, next: number, 
/**
 * Set once it has ended.
 */
result: CheckResult | null, };

export type CheckOutcome = "passed" | "failed" | "stopped";

export type CheckResult = { command: string, outcome: CheckOutcome, 
/**
 * Null if a signal ended it.
 */
exitStatus: number | null, 
/**
 * The end of what it printed, as plain text.
 */
output: string, beganAt: number, endedAt: number, };

/**
 * The user's, for one project.
 */
export type CheckSettings = { 
/**
 * It goes before the project's own.
 */
command: string | null, 
/**
 * It runs after each turn that changes files.
 */
afterTurns: boolean, 
/**
 * How often in a row a failure after a turn goes back to the agent by itself, up to 10.
 */
rounds: number, };

export type CheckStatus = { 
/**
 * What would run. Null if none is set or trusted.
 */
command: string | null, settings: CheckSettings, file: ProjectFile, suggestion: string | null, 
/**
 * Set while it runs.
 */
runningSince: number | null, last: CheckResult | null, 
/**
 * Why `last` does not speak for the files as they are now.
 */
stale: string | null, };

export type Choice = { value: string, name: string, description: string | null, group: string | null, };

export type Comment = { path: string, line: number, 
/**
 * The line is one that the change removed, and its number is the old one.
 */
removed: boolean, 
/**
 * The line's text.
 */
quote: string, text: string, 
/**
 * It tells the line from others with the same text, once the file has changed.
 */
around?: Surroundings, };

export type Commit = { id: string, subject: string, };

export type CommitFile = { 
/**
 * Names this very change.
 */
id: string, path: string, status: FileStatus, added: number, removed: number, sight: Sight, 
/**
 * For each hunk, why it is left out unless it is asked for. A change with no parts has one.
 */
cautions: Array<string | null>, 
/**
 * Set if the file has further edits, which are not the thread's. A pick with this id takes the file as it is.
 */
idAsOnDisk: string | null, 
/**
 * The other end of a rename.
 */
partner: string | null, };

export type CommitOutcome = { "type": "committed", id: string, summary: string, notes: Array<string>, } | { "type": "refused" } & GitRefusal;

export type CommitPlan = { 
/**
 * Why nothing can be committed now.
 */
obstacle: string | null, files: Array<CommitFile>, 
/**
 * Sentences on the thread's files that cannot be committed.
 */
leftOut: Array<string>, 
/**
 * The thread's files of which nothing is left to commit.
 */
committed: Array<string>, message: string, };

/**
 * Whose new commits a branch takes in.
 */
export type CommitSource = "base" | "remote";

export type Comparison = { 
/**
 * Null where there is no text to compare; a note then says why.
 */
diff: FileDiff | null, 
/**
 * What the lines cannot show, such as a change of permissions.
 */
notes: Array<string>, 
/**
 * Hunks count from 0 in the order of the diff's sections.
 */
keptHunks: Array<number>, };

export type Conflict = { 
/**
 * From the top of the repository.
 */
path: string, state: ConflictState, };

export type ConflictState = "markers" | "bothChanged" | "deletedHere" | "deletedThere" | "resolved";

/**
 * How the link to a remote agent stands. `reason` is a sentence.
 */
export type ConnectionStatus = { "status": "connected" } | { "status": "reconnecting", reason: string, retryAt: number | null, } | { "status": "failed", reason: string, };

export type Contender = { thread: ThreadSummary, 
/**
 * Here an idle turn's outcome outlasts the service. It is null for a turn that was interrupted, or none.
 */
turn: Turn, 
/**
 * It has been sent a message.
 */
hasBegun: boolean, isSettingUp: boolean, isSandboxed: boolean, 
/**
 * The title of its oldest open question.
 */
question: string | null, 
/**
 * The length of its closed turns.
 */
workedMs: number, 
/**
 * The last thing that its agent has said since the last message, or the end of that.
 */
closing: string | null, check: CheckStatus, isKept: boolean, };

export type Cost = { amount: number, currency: string, };

/**
 * What comes before the text of an entry that holds only its end.
 */
export type Cut = { entryId: number, head: string, 
/**
 * How many characters lie between the head and the end.
 */
folded: number, 
/**
 * The head ends, or the end begins, within a block of code.
 */
splitsCode: boolean, };

/**
 * A question that an agent's request waits on.
 */
export type Decision = { id: string, 
/**
 * The tool entry that shows the diff or the command.
 */
entryId: number, subject: Subject, 
/**
 * Such as "Wants to change src/main.rs".
 */
title: string, 
/**
 * Something to know before answering, such as that the file changed while the card was open.
 */
warning: string | null, 
/**
 * It reads or writes a file outside the project.
 */
outside: boolean, 
/**
 * In the order the agent gave them.
 */
options: Array<DecisionOption>, 
/**
 * What to fill in or open, when the subject is `form`.
 */
form: Form | null, 
/**
 * Tiller writes this edit itself, so the answer may take only some hunks, or give other content.
 */
alterable: boolean, 
/**
 * A rule that would allow this and its like from now on.
 */
rule: Rule | null, 
/**
 * A rule that would reject them.
 */
denyRule?: Rule, 
/**
 * Why the user's rules did not settle it, where one came close.
 */
why?: string, 
/**
 * Why it touches a path that always asks.
 */
protected?: string, 
/**
 * The name of the subagent that asks.
 */
subagent?: string, };

export type DecisionOption = { id: string, name: string, kind: OptionKind, };

export type Device = { id: string, 
/**
 * What the browser called itself.
 */
name: string, pairedAt: number, 
/**
 * When it last connected.
 */
seenAt: number, };

export type Distance = { 
/**
 * Such as `main` or `origin/main`.
 */
name: string, 
/**
 * Set if it is a remote's branch.
 */
remote: string | null, ahead: number, behind: number, };

/**
 * Whether the agent's edits wait for the user.
 */
export type EditApproval = "asks" | "direct" | "unknown";

export type Effect = "allow" | "deny";

export type Entry = { id: number, 
/**
 * Milliseconds since the Unix epoch.
 */
at: number, } & ({ "kind": "user", text: string, images?: Array<Image>, 
/**
 * It joined a running turn, and began none.
 */
steers?: boolean, } | { "kind": "agent", text: string, 
/**
 * The dropdown value of whoever wrote it, such as `acp:gemini`.
 */
model: string, } | { "kind": "thought", text: string, } | { "kind": "aside", 
/**
 * The subagent's card.
 */
within: number, voice: AsideVoice, text: string, } | { "kind": "media", name: string, } | { "kind": "tool" } & Tool | { "kind": "plan", items: Array<PlanItem>, } | { "kind": "notice" } & Notice | { "kind": "changes" } & ChangeCounts | { "kind": "restore", text: string, });

/**
 * The large parts of an entry, loaded on demand.
 */
export type EntryDetail = { input: Array<Field>, output: Array<Block>, diffs: Array<FileDiff>, screen: Screen | null, 
/**
 * Long text was cut. Ask again with `whole` for all of it.
 */
truncated: boolean, };

export type ExportFormat = "markdown" | "json";

/**
 * One argument of a tool call.
 */
export type Field = { name: string, value: string, };

export type FieldKind = "string" | "number" | "integer" | "boolean" | "array";

export type FileContent = { "type": "text", text: string, } | { "type": "image", mimeType: string, data: string, } | { "type": "folder" } | { "type": "other", why: string, };

export type FileDiff = { 
/**
 * False when the agent sent a fragment that could not be found in the file: line numbers mean nothing then.
 */
placed: boolean, 
/**
 * The whole file, in order.
 */
sections: Array<Section>, path: string, added: number, removed: number, created: boolean, };

export type FileStat = { path: string, added: number, removed: number, created: boolean, };

export type FileStatus = "created" | "changed" | "renamed" | "deleted" | "reverted";

export type Finding = { subject: string, health: Health, 
/**
 * Unless all is well, it ends with what to do.
 */
text: string, };

export type Folder = { 
/**
 * Its real path.
 */
path: string, parent: string | null, 
/**
 * The paths of the first 1,000 folders in it, by name. Hidden ones are left out.
 */
folders: Array<string>, };

export type FolderEntry = { name: string, isFolder: boolean, isIgnored: boolean, };

export type ForgeCheck = { name: string, state: ForgeCheckState, url: string | null, 
/**
 * Set if `pull_request_log` can get its log.
 */
job: string | null, };

export type ForgeCheckState = "pending" | "passed" | "failed" | "skipped";

export type ForgeComment = { author: string, text: string, 
/**
 * As in ISO 8601.
 */
at: string, 
/**
 * From the top of the repository.
 */
path: string | null, line: number | null, };

export type ForkPreview = { 
/**
 * Otherwise the new thread's agent gets a digest.
 */
keepsMemory: boolean, keepsMemoryInWorktree: boolean, canHaveWorktree: boolean, };

export type Form = { message: string, 
/**
 * A web page that the agent wants the user to open. Such a form has no fields.
 */
url: string | null, fields: Array<FormField>, };

export type FormField = { name: string, title: string, description: string | null, kind: FieldKind, required: boolean, 
/**
 * Empty where any value will do.
 */
choices: Array<Choice>, default: JsonValue, 
/**
 * Bounds on a number, on the length of a text, or on how many are chosen.
 */
min: number | null, max: number | null, 
/**
 * `email`, `uri`, `date` or `date-time`.
 */
format: string | null, pattern: string | null, };

export type FormValue = { "type": "text", text: string, } | { "type": "variable", text: string, } | { "type": "secret", text: string, } | { "type": "inKeychain" } | { "type": "inFile" };

export type FormVariable = { name: string, value: FormValue, };

export type Found = { 
/**
 * Each entry, and how often the query occurs in it.
 */
entries: Array<[number, number]>, 
/**
 * Older entries match too.
 */
more: boolean, };

export type Freshness = "known" | "recent" | "now";

export type GitOperation = "merge" | "rebase" | "cherry-pick" | "revert";

/**
 * Git, or one of its hooks, has said no.
 */
export type GitRefusal = { 
/**
 * What that means, and what to do.
 */
summary: string, output: string, };

export type Health = "ok" | "missing" | "wrong";

export type Hit = { threadId: string, title: string, project: string, 
/**
 * Null when it is the title that matches.
 */
entryId: number | null, at: number, snippet: string, 
/**
 * The snippet again, cut where a match begins or ends.
 */
parts: Array<SnippetPart>, };

/**
 * An image in a prompt. `image_read` gives its content.
 */
export type Image = { id: string, name: string, };

export type IncomingChange = "added" | "changed" | "deleted" | "leftBehind";

export type IncomingFile = { 
/**
 * From the top of the repository.
 */
path: string, change: IncomingChange, 
/**
 * Both sides changed it. Text gets conflict markers.
 */
conflict: boolean, 
/**
 * The new name of a deleted file. It cannot be chosen without that one.
 */
renamedTo?: string, };

export type InstallMethod = "binary" | "npx" | "uvx";

export type InstallProgress = { 
/**
 * What is going on, in a few words.
 */
step: string, 
/**
 * Bytes downloaded.
 */
done: number, total: number | null, };

export type JsonValue = number | string | boolean | Array<JsonValue> | { [key in string]: JsonValue } | null;

/**
 * A thread's place in a race.
 */
export type Lane = { 
/**
 * The race's.
 */
id: string, title: string, 
/**
 * Counted from 1.
 */
number: number, };

export type LimitStatus = "within" | "near" | "reached";

export type Line = { 
/**
 * Unchanged and changed text in turn, so the first may be empty.
 */
spans: Array<string>, 
/**
 * The file ends here without a line end.
 */
unterminated?: boolean, };

export type ListedRule = { 
/**
 * Why the rule has no effect.
 */
off?: string, 
/**
 * Adding the rule again turns it on.
 */
confirmable?: boolean, effect: Effect, kind: RuleKind, 
/**
 * The first words of a command, or a line as in `.gitignore`.
 */
pattern: string, 
/**
 * Null for every project.
 */
project: string | null, };

export type Location = { path: string, line: number | null, };

export type LogLine = { 
/**
 * Rises with each line of the agent's log.
 */
id: number, at: number, source: LogSource, text: string, };

export type LogSource = "stderr" | "sent" | "received" | "tiller";

export type Mark = "unseen" | "seen" | "approved" | "kept";

export type McpDelivery = { server: string, agent: string, 
/**
 * Why it was not forwarded.
 */
skipped: string | null, };

export type McpFileListing = { path: string, servers: Array<McpListing>, problem: string | null, trusted: boolean, 
/**
 * Names this content of the file, for `mcp_trust`.
 */
digest: string, };

export type McpForm = { name: string, transport: McpTransport, 
/**
 * Here and below, `${…}` is as it is written in the file.
 */
command: string, args: Array<string>, env: Array<FormVariable>, url: string, headers: Array<FormVariable>, disabled: boolean, };

export type McpInput = { id: string, description: string | null, password: boolean, 
/**
 * Empty unless the answer is one of these.
 */
options: Array<McpInputOption>, 
/**
 * The environment variable that stands in for an answer.
 */
variable: string, };

export type McpInputListing = { input: McpInput, source: McpInputSource, };

export type McpInputOption = { label: string, value: string, };

/**
 * Where an input's value comes from: the first of these that has one.
 */
export type McpInputSource = "answer" | "variable" | "default" | "missing";

export type McpListing = { name: string, 
/**
 * What it runs or calls; in full for a project's server, which the user has to judge.
 */
summary: string, 
/**
 * Why no agent gets it.
 */
skipped: string | null, 
/**
 * Something that may keep it from starting.
 */
warning: string | null, enabled: boolean, 
/**
 * Null for an entry that cannot be read.
 */
transport: McpTransport | null, 
/**
 * The keys of its entry that Tiller does nothing with.
 */
ignored: Array<string>, 
/**
 * It changes with the entry.
 */
digest: string, 
/**
 * What became of it, as it is set up now, for each agent that has opened a session since Tiller started.
 */
deliveries: Array<McpDelivery>, 
/**
 * Its `${input:…}`. Empty while its file is not trusted, or another server replaces it.
 */
inputs: Array<McpInputListing>, };

export type McpOverview = { user: McpFileListing, 
/**
 * Absent if the project has no `.mcp.json`.
 */
project: McpFileListing | null, };

export type McpQuestion = { input: McpInput, 
/**
 * Those that get the answer.
 */
servers: Array<string>, 
/**
 * Otherwise it is the user's own file that asks.
 */
ofProject: boolean, };

export type McpTransport = "stdio" | "http" | "sse";

export type MergeSide = "ours" | "theirs";

export type ModelGroup = { 
/**
 * The prefix of its models, without the colon.
 */
provider: string, title: string, 
/**
 * The user has set it up. Until then Tiller sends it nothing unasked.
 */
ready: boolean, 
/**
 * The list is worth fetching again.
 */
stale: boolean, models: Array<ModelListing>, };

export type ModelListing = { 
/**
 * The dropdown value.
 */
model: string, title: string, };

export type Notice = { level: NoticeLevel, text: string, 
/**
 * Plain text that backs the notice up, such as the agent's last stderr.
 */
detail: string | null, };

export type NoticeLevel = "info" | "warning" | "error";

/**
 * What becomes of the window's turns when it closes.
 */
export type OnClose = "ask" | "keepWorking" | "stop";

export type OptionKind = "allow_once" | "allow_always" | "reject_once" | "reject_always" | "other";

export type OptionValue = boolean | string;

/**
 * As a person writes it: by id, name or category, in any letter case.
 */
export type OptionWish = { option: string, value: string, };

export type Outcome = { "type": "ended", stopReason: string, } | { "type": "failed", message: string, 
/**
 * The agent does not offer an option that was wished for, so the prompt was not sent.
 */
isWrongUsage?: boolean, };

export type Page = { 
/**
 * The last batch that this page includes.
 */
seq: number, entries: Array<Entry>, 
/**
 * Only with `excerpts`: one for each entry that holds just the end of its text.
 */
cuts?: Array<Cut>, };

export type Pairing = { 
/**
 * It works once.
 */
link: string, 
/**
 * The link's QR code, as SVG.
 */
qr: string, expiresAt: number, };

/**
 * A file of `changes_list`, or some hunks of it.
 */
export type Pick = { id: string, path: string, hunks?: Array<number>, 
/**
 * In a revert, settles a conflict against what the file holds now. That too can be undone.
 */
overwrite?: boolean, };

export type PlanItem = { text: string, status: PlanStatus, };

/**
 * How much of the user's plan with the agent's provider is left.
 */
export type PlanLimit = { status: LimitStatus, 
/**
 * Such as "5-hour limit".
 */
name: string, 
/**
 * Percent.
 */
used: number | null, resetsAt: number | null, };

export type PlanStatus = "pending" | "in_progress" | "completed";

export type Preferences = { theme: Theme, 
/**
 * In percent.
 */
zoom: number, notifications: boolean, 
/**
 * A command line with `{path}` and `{line}`. When it is empty, Tiller looks for a well-known editor.
 */
editor: string, onClose: OnClose, };

export type Preview = { 
/**
 * Ids for the project's files as they are, and as they would be.
 */
from: string, to: string, files: Array<IncomingFile>, 
/**
 * For each path that is left behind, why.
 */
reasons: { [key in string]: string }, 
/**
 * The files that got the worktree's changes, and were then edited so that they may have lost some.
 */
editedSince: Array<string>, };

export type Project = { 
/**
 * The folder's real path. A thread's `project` equals it.
 */
path: string, name: string, 
/**
 * The folder is no longer there. `project_move` says where it went.
 */
missing: boolean, 
/**
 * It is in a git repository, so a thread can have a worktree.
 */
git: boolean, };

export type ProjectFile = { 
/**
 * Runs in each new worktree.
 */
setup: string | null, 
/**
 * Tells whether the project is in order, by its exit status.
 */
check: string | null, 
/**
 * Why the file cannot be used.
 */
problem: string | null, 
/**
 * Names this content of the file, for `project_trust`.
 */
digest: string, trusted: boolean, };

export type ProviderForm = { 
/**
 * The prefix of its models, without the colon.
 */
provider: string, title: string, 
/**
 * Empty if the settings give none.
 */
baseUrl: string, 
/**
 * What applies then: the default, or the name of the variable that is set.
 */
usualUrl: string, apiKey: FormValue | null, needsKey: boolean, 
/**
 * It gives the key if the settings do not.
 */
keyVariable: string, keyVariableIsSet: boolean, };

export type PullRequest = { number: number, url: string, title: string, state: PullState, 
/**
 * `APPROVED`, `CHANGES_REQUESTED` or `REVIEW_REQUIRED`, where the forge says.
 */
review: string | null, checks: Array<ForgeCheck>, 
/**
 * Oldest first.
 */
comments: Array<ForgeComment>, };

export type PullRequestDraft = { title: string, body: string, 
/**
 * The branch to merge into.
 */
base: string, };

export type PullRequestOutcome = { "type": "opened", url: string, } | { "type": "pushed", page: string | null, } | { "type": "refused" } & GitRefusal;

export type PullState = "draft" | "open" | "merged" | "closed";

export type QueuedMessage = { id: string, text: string, images: Array<Image>, 
/**
 * The user has it open for editing, and the queue waits for that.
 */
editing: boolean, };

export type Race = { title: string, contenders: Array<Contender>, };

export type ReadReach = "full" | "partial" | "none" | "unknown";

export type ReadyThread = { id: string, 
/**
 * It is an earlier thread, whose mode or settings let edits through.
 */
editsGoUnasked: boolean, };

export type RegistryAgent = { id: string, name: string, version: string, description: string, authors: Array<string>, license: string | null, website: string | null, method: InstallMethod | null, 
/**
 * The package or archive that would be fetched.
 */
source: string | null, hasChecksum: boolean, 
/**
 * Why it cannot be installed here.
 */
obstacle: string | null, 
/**
 * The title of an agent on this machine that has the same id, and whose place it would take.
 */
replaces: string | null, installedVersion: string | null, hasUpdate: boolean, };

export type RegistryList = { agents: Array<RegistryAgent>, 
/**
 * Absent if the index has never been fetched.
 */
fetchedAt: number | null, 
/**
 * Why it could not be fetched just now.
 */
problem: string | null, };

/**
 * Where the agent has pushed its work.
 */
export type RemoteBranch = { name: string, start: RemoteStart, 
/**
 * The address of its page.
 */
pullRequest: string | null, };

/**
 * What the agent's clone begins with.
 */
export type RemoteStart = { 
/**
 * Git's name for it, such as `origin`.
 */
remote: string, 
/**
 * With no login.
 */
url: string, branch: string, 
/**
 * Where that branch was, as far as this clone knew.
 */
commit: string, };

export type RevertOutcome = { path: string, status: RevertStatus, 
/**
 * Why it is left as it is.
 */
why: string | null, 
/**
 * In a conflict, what overwriting would do to the file.
 */
conflict: FileDiff | null, };

export type RevertStatus = "reverted" | "merged" | "alreadyThere" | "conflict" | "left";

export type Rule = { effect: Effect, kind: RuleKind, 
/**
 * The first words of a command, or a line as in `.gitignore`.
 */
pattern: string, 
/**
 * Null for every project.
 */
project: string | null, };

export type RuleKind = "command" | "edit" | "read";

export type RunThread = { "type": "new", cwd: string, } | { "type": "latest", cwd: string, } | { "type": "named", id: string, cwd: string | null, };

export type RunningCommand = { entryId: number, 
/**
 * Its first line.
 */
line: string, 
/**
 * The turn that started it is over.
 */
outlivedTurn: boolean, };

/**
 * For a thread whose turns run in the sandbox or not at all.
 */
export type SandboxState = { 
/**
 * The agent's settings ask for it, so the thread cannot turn it off.
 */
byAgent: boolean, 
/**
 * Why it cannot start, and what to do.
 */
problem: string | null, };

export type Scope = { "type": "entry", entryId: number, } | { "type": "since", entryId: number, } | { "type": "lastTurn" } | { "type": "uncommitted" } | { "type": "branch" } | { "type": "remote" };

/**
 * What a command printed, with its colour codes.
 */
export type Screen = { text: string, 
/**
 * The beginning was dropped.
 */
cut: boolean, };

/**
 * Line numbers count from 1. Lines carry no line end.
 */
export type Section = { "type": "context", oldStart: number, newStart: number, lines: Array<string>, } | { "type": "hunk", oldStart: number, newStart: number, removed: Array<Line>, added: Array<Line>, };

export type ServiceStatus = { pid: number, version: string, };

/**
 * What the agent last offered for this thread. It is stored, so it shows with no agent running.
 */
export type SessionInfo = { options: Array<SessionOption>, commands: Array<SlashCommand>, usage: Usage | null, limit?: PlanLimit, agent: AgentOffer, };

/**
 * A mode, a model or another setting of the agent's.
 */
export type SessionOption = { id: string, name: string, description: string | null, 
/**
 * `mode`, `model`, `model_config`, `thought_level`, or one of the agent's own.
 */
category: string | null, value: OptionValue, 
/**
 * Empty for a switch.
 */
choices: Array<Choice>, };

export type SettingsView = { path: string, problems: Array<string>, warnings: Array<string>, 
/**
 * Disabled ones too.
 */
agents: Array<AgentEntry>, providers: Array<ProviderForm>, 
/**
 * Empty for the public registry.
 */
registryUrl: string, };

export type SetupStatus = { file: ProjectFile, 
/**
 * The command that is running now.
 */
running: string | null, };

export type ShellSummary = { id: string, 
/**
 * Such as `zsh`.
 */
name: string, };

export type Sight = "seen" | "unseen" | "changedSinceSeen";

export type SignInChoice = { id: string, name: string, };

export type SignInMethod = { id: string, name: string, description: string | null, 
/**
 * What it runs, if it signs in through a terminal.
 */
command: string | null, };

export type SignInState = { 
/**
 * The agent refused the last prompt until the user signs in.
 */
demanded: boolean, 
/**
 * The id of the method that is being tried.
 */
running: string | null, 
/**
 * It has a terminal, for `sign_in_read` and `sign_in_write`.
 */
terminal: boolean, error: string | null, };

export type SlashCommand = { name: string, description: string, hint: string | null, };

export type SnippetPart = { text: string, matched: boolean, };

export type Startup = { 
/**
 * Most recently opened first.
 */
projects: Array<Project>, 
/**
 * The thread to show.
 */
lastThreadId: string | null, preferences: Preferences, 
/**
 * As last given to `layout_save`.
 */
layout: JsonValue, 
/**
 * That a damaged database was set aside, or that the disk cannot be written.
 */
warning: string | null, };

export type Subagent = { calls: number, 
/**
 * Its entries lie among others, after its card and up to this one.
 */
last: number, 
/**
 * Its latest call, or step of its plan.
 */
doing: string | null, };

export type Subject = "edit" | "read" | "command" | "form" | "other";

export type Summons = { id: string, 
/**
 * The thread to show, if the launch named one or a folder.
 */
threadId: string | null, };

/**
 * The lines on either side of one, nearest first.
 */
export type Surroundings = { above: Array<string>, below: Array<string>, };

export type Terminal = { 
/**
 * Null until the command is seen to end.
 */
exit: TerminalExit | null, };

export type TerminalExit = { code: number | null, signal: string | null, };

export type TerminalOutput = { 
/**
 * With its colour codes.
 */
text: string, 
/**
 * Where to read from next.
 */
next: number, ended: boolean, };

export type Theme = "system" | "light" | "dark";

/**
 * What `tiller diff` prints.
 */
export type ThreadPatch = { text: string, 
/**
 * What the reader should know of single files.
 */
notes: Array<string>, };

export type ThreadSnapshot = { 
/**
 * The last batch that this snapshot includes.
 */
seq: number, state: ThreadState, session: SessionInfo, draft: string, 
/**
 * How many entries the thread has; `entries` are its last ones.
 */
total: number, entries: Array<Entry>, 
/**
 * Only with `excerpts`: one for each entry that holds just the end of its text.
 */
cuts?: Array<Cut>, };

export type ThreadState = { summary: ThreadSummary, turn: Turn, queue: Array<QueuedMessage>, 
/**
 * The ids of the queued messages that go only with `queue_send`, as after a stop, a failure or a restart.
 */
held: Array<string>, 
/**
 * The ids of those that go into the running turn as soon as its agent can take them.
 */
steering: Array<string>, 
/**
 * When the failed turn is tried again by itself, since the plan's limit has reset then.
 */
resumesAt: number | null, 
/**
 * Null unless the sandbox is on.
 */
sandbox: SandboxState | null, 
/**
 * Oldest first.
 */
decisions: Array<Decision>, edits: EditApproval, 
/**
 * Why `edits` is unknown for an agent that should ask.
 */
editsNote?: string, 
/**
 * The user chose to allow all edits in this thread. `edits_ask_again` takes that back.
 */
allowsAllEdits: boolean, 
/**
 * Attached to the message in the composer.
 */
images: Array<Image>, 
/**
 * The cards of the commands that Tiller is running, which can be typed into or ended.
 */
terminals: Array<number>, 
/**
 * Every command that runs, whoever runs it. `terminal_kill` ends one.
 */
commands: Array<RunningCommand>, signIn: SignInState, 
/**
 * How many files a slow checkpoint has looked at. `checkpoint_skip` gives it up.
 */
checkpointedFiles: number | null, 
/**
 * They go with the next prompt.
 */
comments: Array<Comment>, 
/**
 * The last turn failed or was interrupted, and `agent_retry` would send its prompt again.
 */
canRetry: boolean, 
/**
 * A session could not be restored earlier, and `agent_restore` would try again.
 */
canRestore: boolean, 
/**
 * Why the thread could not be stored, and so was stopped. It is the one message that is not an entry.
 */
unsaved: string | null, 
/**
 * Null unless the agent is reached at a URL and has been dialled.
 */
connection: ConnectionStatus | null, 
/**
 * A `tiller run` follows the turn, which ends with it.
 */
fromTerminal?: boolean, 
/**
 * Where an agent that works remotely has pushed its work.
 */
remoteBranch?: RemoteBranch, };

export type ThreadSummary = { id: string, 
/**
 * Empty until the first prompt or a rename.
 */
title: string, 
/**
 * The dropdown value, such as `acp:gemini`. Null until one is chosen.
 */
model: string | null, 
/**
 * The folder that the thread is listed under.
 */
project: string, 
/**
 * Where its agent works: the project, or the thread's worktree.
 */
cwd: string, 
/**
 * The worktree's branch, if it has a worktree.
 */
branch: string | null, createdAt: number, updatedAt: number, activity: Activity, 
/**
 * A turn has ended since `thread_mark_read`.
 */
unread: boolean, pinned: boolean, archived: boolean, 
/**
 * What its turns have changed, less reverts, as of the last of them. Null until one has changed a file.
 */
changed: ChangeSize | null, 
/**
 * Its open turn runs elsewhere, and goes on when Tiller quits.
 */
goesOn?: boolean, 
/**
 * The further folders that its agent works in, as real paths.
 */
addedFolders: Array<string>, 
/**
 * What its agents have reported, with one amount for each currency.
 */
cost: Array<Cost>, race?: Lane, };

export type Tool = { callId: string, toolKind: ToolKind, 
/**
 * One line for a person, such as "Read src/main.rs".
 */
label: string, status: ToolStatus, 
/**
 * The whole command line, for a call that runs one.
 */
command: string | null, 
/**
 * Where the command runs, if that is known and is not the thread's folder.
 */
folder?: string, 
/**
 * Paths are relative to the project when they are inside it.
 */
locations: Array<Location>, 
/**
 * The files it changes. Their diffs are in the entry's detail.
 */
files: Array<FileStat>, 
/**
 * How its latest request for approval ended.
 */
verdict: Verdict | null, 
/**
 * Grows whenever the entry's detail changes; 0 means that it has none.
 */
revision: number, 
/**
 * Set for a command whose output is in the detail's `screen`.
 */
terminal: Terminal | null, 
/**
 * Set if the card stands for a subagent, whose name is the label.
 */
subagent?: Subagent, 
/**
 * The card of the subagent that made the call.
 */
within?: number, };

export type ToolKind = "read" | "edit" | "delete" | "move" | "search" | "execute" | "think" | "fetch" | "switch_mode" | "other";

export type ToolStatus = "pending" | "in_progress" | "completed" | "failed" | "stopped";

export type Turn = { "phase": "idle", outcome: Outcome | null, } | { "phase": "starting", since: number, } | { "phase": "running", since: number, } | { "phase": "stopping", since: number, };

/**
 * What `tiller undo` did.
 */
export type Undone = { outcomes: Array<RevertOutcome>, 
/**
 * What else the user should know of the turn.
 */
remarks: Array<string>, };

export type Usage = { 
/**
 * Tokens in the context, out of `size`.
 */
used: number, size: number, cost: Cost | null, };

export type Verdict = { outcome: VerdictOutcome, 
/**
 * The option's name, or why nobody was asked.
 */
label: string, 
/**
 * What the user gave as the reason for a rejection.
 */
reason: string | null, 
/**
 * The label says what the card could not: that a rule decided, or that the user altered the edit.
 */
notable: boolean, 
/**
 * The user answered, and so has seen what the card shows.
 */
byUser: boolean, };

export type VerdictOutcome = "allowed" | "rejected" | "withdrawn";

export type ViewedFile = { 
/**
 * Relative within the thread's folder.
 */
path: string, wholePath: string, 
/**
 * It is another once the file has changed.
 */
stamp: string, 
/**
 * Null if the stamp is the known one.
 */
content: FileContent | null, };

export type WebSettings = { 
/**
 * HOST:PORT, or a port on loopback.
 */
listen?: string | null, 
/**
 * What a browser opens, if that is a proxy or the certificate's name.
 */
url?: string | null, 
/**
 * The paths of PEM files.
 */
certificate?: string | null, key?: string | null, };

export type WebStatus = { 
/**
 * What browsers open. Null while the way in is off.
 */
url: string | null, 
/**
 * Why it is off, though it was turned on.
 */
problem: string | null, 
/**
 * As last given.
 */
settings: WebSettings, devices: Array<Device>, };

/**
 * Where an agent on another machine works, and what it may reach on this one.
 */
export type Whereabouts = { 
/**
 * Null for a command that relays, such as `ssh`.
 */
host: string | null, cwd: string, 
/**
 * Its token would leave this machine unencrypted.
 */
exposesToken: boolean, localAccess: boolean, publishesProject: boolean, publishedServers: Array<string>, };

/**
 * In logical pixels. The size is the one that the window has when it is not maximized.
 */
export type WindowSize = { width: number, height: number, maximized: boolean, };

/**
 * What a new worktree starts from.
 */
export type WorktreeStart = { 
/**
 * A branch, tag or commit. The default is the project's last commit.
 */
base?: string, 
/**
 * The name of the new branch.
 */
branch?: string, 
/**
 * Copies the project's uncommitted changes too.
 */
withChanges?: boolean, };

export type WritePolicy = "approve" | "direct";

export type Commands = {
  /** The thread's state and last entries. It becomes the one that the next launch shows. `composer` names the box that takes its draft. A box replaces only the text that it wrote or was given. With `excerpts`, an agent's huge text comes as its start and its end: see `cuts`. */
  thread_open: { args: { threadId: string, composer?: string | null, excerpts?: boolean | null, }; result: ThreadSnapshot };
  thread_page: { args: { threadId: string, from: number, count: number, excerpts?: boolean | null, }; result: Page };
  /** With `atAgent`, the agent deletes its own copy first; if it cannot, nothing is deleted. */
  thread_delete: { args: { threadId: string, atAgent?: boolean | null, }; result: null };
  /** Stores the composer's text. In a project prompted in before, it also starts the agent. */
  thread_set_draft: { args: { threadId: string, text: string, composer?: string | null, }; result: null };
  /** What is half written in the thread's forms, comments and dialogs, by the names that the page gave them. */
  unsent_list: { args: { threadId: string, }; result: { [key in string]: string } };
  /** With no text, it is forgotten. */
  unsent_set: { args: { threadId: string, name: string, text?: string | null, }; result: null };
  /** Refused during a turn. A thread with history continues by handover. */
  thread_set_model: { args: { threadId: string, model: string, }; result: null };
  /** What the user has sent in this thread and then in others of its project, latest first. */
  thread_prompts: { args: { threadId: string, }; result: Array<string> };
  entry_detail: { args: { threadId: string, entryId: number, whole?: boolean | null, }; result: EntryDetail };
  /** Starts a turn, or queues the text behind a running one, and clears the draft. Returns once that is stored. A message whose `messageId` has come before is not sent again. */
  agent_prompt: { args: { threadId: string, text: string, composer?: string | null, messageId?: string | null, }; result: null };
  /** As `agent_prompt`, but the text goes into a running turn if the agent takes it there. */
  agent_steer: { args: { threadId: string, text: string, composer?: string | null, messageId?: string | null, }; result: null };
  /** Stops the turn, or the start it waits for. Queued messages stay queued. With `seen`, the number of entries that the caller knows of, a turn that began after those goes on. */
  agent_cancel: { args: { threadId: string, seen?: number | null, }; result: null };
  agent_retry: { args: { threadId: string, }; result: null };
  /** Has the failed turn tried again once the plan's limit has reset, or calls that off. The service waits for it. */
  agent_wait_for_limit: { args: { threadId: string, wait: boolean, }; result: null };
  agent_decide: { args: { threadId: string, decisionId: string, answer: Answer, }; result: null };
  /** The choice is kept, and set again whenever the session is restored. */
  agent_set_option: { args: { threadId: string, optionId: string, value: OptionValue, }; result: null };
  /** Before the first prompt to an agent: sets the remembered options, and has the agent say what it offers. */
  agent_prepare: { args: { threadId: string, }; result: null };
  /** New threads with this agent and project start with the option as it is now. False, unless `evenIfUnasked`, for a value with which the agent may stop asking. */
  agent_remember_option: { args: { threadId: string, optionId: string, evenIfUnasked?: boolean | null, }; result: boolean };
  /** Ends the agent's process, and with it the running turns of all threads with this project and model. */
  agent_restart: { args: { threadId: string, }; result: null };
  /** Tries the session that could not be restored once more. A notice tells the result. */
  agent_restore: { args: { threadId: string, }; result: null };
  /** The last lines that the thread's agent wrote to stderr. */
  agent_stderr: { args: { threadId: string, }; result: string };
  /** The conversations that the thread's agent has stored for this project. */
  agent_sessions: { args: { threadId: string, cursor?: string | null, }; result: AgentSessions };
  /** Fills a blank thread with one of them, and continues it there. */
  thread_import: { args: { threadId: string, sessionId: string, title?: string | null, }; result: null };
  /** Starts the agent, so that the thread's `session.agent` lists its ways to sign in. */
  sign_in_methods: { args: { threadId: string, }; result: null };
  /** Begins a sign-in, which the thread's state follows. After it, a prompt that was refused goes again. */
  sign_in: { args: { threadId: string, methodId: string, }; result: null };
  sign_in_cancel: { args: { threadId: string, }; result: null };
  /** Waits for output of the sign-in's terminal. That output is never stored. */
  sign_in_read: { args: { threadId: string, from: number, }; result: TerminalOutput };
  sign_in_write: { args: { threadId: string, text: string, }; result: null };
  sign_in_resize: { args: { threadId: string, columns: number, rows: number, }; result: null };
  sign_out: { args: { threadId: string, }; result: null };
  /** Types into the command on this card. */
  terminal_write: { args: { threadId: string, entryId: number, text: string, }; result: null };
  terminal_kill: { args: { threadId: string, entryId: number, }; result: null };
  /** The project's files and folders that match best, for an `@` mention. A folder ends in `/`. */
  files_search: { args: { threadId: string, query: string, }; result: Array<string> };
  /** The files and folders that would go with this text. A folder ends in `/`. */
  files_mentioned: { args: { threadId: string, text: string, }; result: Array<string> };
  /** Attaches an image, given in base64, to the message in the composer. */
  image_attach: { args: { threadId: string, name: string, data: string, }; result: null };
  image_attach_file: { args: { threadId: string, path: string, }; result: null };
  image_remove: { args: { threadId: string, imageId: string, }; result: null };
  image_read: { args: { threadId: string, imageId: string, }; result: Block };
  /** While a message is being edited, the queue does not go out. `queue_edit` ends the editing too. */
  queue_set_editing: { args: { threadId: string, messageId: string, editing: boolean, }; result: null };
  queue_edit: { args: { threadId: string, messageId: string, text: string, }; result: null };
  queue_remove: { args: { threadId: string, messageId: string, }; result: null };
  /** Undoes the latest `queue_remove`. */
  queue_put_back: { args: { threadId: string, messageId: string, }; result: null };
  /** Has a queued message go into the running turn, if the agent takes it there. */
  queue_steer: { args: { threadId: string, messageId: string, }; result: null };
  /** Sends the queue as one prompt, stopping a running turn first. A slash command gets a turn of its own. */
  queue_send: { args: { threadId: string, }; result: null };
  /** What the first screen needs but for its threads. It starts no agent and no shell. */
  app_start: { args: Record<symbol, never>; result: Startup };
  preferences: { args: Record<symbol, never>; result: Preferences };
  preferences_set: { args: { preferences: Preferences, }; result: null };
  /** Keeps what the page needs to look the same next time, such as scroll positions. The core does not read it. */
  layout_save: { args: { layout: JsonValue, }; result: null };
  /** Stands for all that the first screen would show now. Null if there is no last thread, or a turn runs in it. */
  picture_stamp: { args: Record<symbol, never>; result: string | null };
  /** Keeps the window's picture of its first screen, unless the stamp has changed. The core does not read it. */
  picture_save: { args: { stamp: string, picture: string, }; result: boolean };
  /** Null once its stamp has changed. */
  picture_read: { args: Record<symbol, never>; result: string | null };
  window_size: { args: Record<symbol, never>; result: WindowSize };
  window_size_save: { args: { size: WindowSize, }; result: null };
  /** Brings the open window forward, on this thread. With none open, the next one shows it. */
  window_summon: { args: { threadId?: string | null, }; result: null };
  /** Most recently opened first. */
  projects_list: { args: Record<symbol, never>; result: Array<Project> };
  /** Adds the folder to the sidebar. */
  project_open: { args: { path: string, }; result: Project };
  /** Opens the folder, and makes its latest thread, or a new one, the thread that the next launch shows. */
  project_show: { args: { path: string, }; result: ThreadSummary };
  /** A folder on the service's machine. A relative path counts from the user's home, which is the default. */
  folder_list: { args: { path?: string | null, }; result: Folder };
  /** Creates the demo agent's sample folder if need be, and opens it. */
  project_sample: { args: Record<symbol, never>; result: Project };
  /** Tells Tiller that the project's folder is now at `to`. Its threads follow. */
  project_move: { args: { path: string, to: string, }; result: Project };
  /** Takes a project that has no threads off the sidebar. */
  project_forget: { args: { path: string, }; result: null };
  /** Newest first. */
  threads_list: { args: Record<symbol, never>; result: Array<ThreadSummary> };
  /** The threads with a turn that a window or `tiller api` began. */
  threads_running: { args: Record<symbol, never>; result: Array<ThreadSummary> };
  /** Those, and the ones in which a command has outlived such a turn. */
  threads_at_work: { args: Record<symbol, never>; result: Array<ThreadSummary> };
  /** Ends the thread's turn, its session and its commands at once, as the end of the service would. */
  thread_interrupt: { args: { threadId: string, }; result: null };
  /** Returns the project's blank thread if it has one. `model` defaults to the one used last. */
  thread_create: { args: { cwd: string, model?: string | null, }; result: ThreadSummary };
  /** Gives the thread's agent a further folder, whose changes are recorded too. Refused during a turn. False if the thread has it already, or a folder that holds it. */
  thread_add_folder: { args: { threadId: string, path: string, }; result: boolean };
  /** What was changed there can still be seen and undone. */
  thread_remove_folder: { args: { threadId: string, path: string, }; result: null };
  /** Has the thread's agent, setup and check run in the sandbox from now on, or outside. Refused during a turn. */
  thread_set_sandbox: { args: { threadId: string, on: boolean, }; result: null };
  /** The protected paths that were made in the sandbox. Each now has `.set-aside` after its name. */
  set_aside_list: { args: { threadId: string, }; result: Array<string> };
  /** Gives one of them its name back, or leaves it aside for good. */
  set_aside_decide: { args: { threadId: string, path: string, accept: boolean, }; result: null };
  thread_rename: { args: { threadId: string, title: string, }; result: null };
  thread_mark_read: { args: { threadId: string, }; result: null };
  /** It also takes the thread out of the archive. */
  thread_set_pinned: { args: { threadId: string, pinned: boolean, }; result: null };
  /** It also unpins the thread. */
  thread_set_archived: { args: { threadId: string, archived: boolean, }; result: null };
  thread_export: { args: { threadId: string, format: ExportFormat, }; result: string };
  /** Opens a file, named from the thread's folder, in the user's editor. */
  editor_open: { args: { threadId: string, path: string, line?: number | null, }; result: null };
  /** The newest entries that hold every word of the query, then the threads whose titles do, with room kept for them. */
  search: { args: { query: string, limit?: number | null, }; result: Array<Hit> };
  /** The thread's entries that hold the query as it is written, oldest first. */
  thread_find: { args: { threadId: string, query: string, }; result: Found };
  worktree_branches: { args: { threadId: string, }; result: Branches };
  /** Moves a thread that has no entries yet into a new worktree and branch, and starts a trusted setup there. */
  worktree_create: { args: { threadId: string, start?: WorktreeStart | null, }; result: null };
  /** Brings the summaries' `branch` up to date with the worktree, where git may have renamed or switched it. */
  worktree_follow_branch: { args: { threadId: string, }; result: null };
  /** What bringing the worktree's changes into the project would do there. */
  worktree_preview: { args: { threadId: string, }; result: Preview };
  /** One file of a preview. Null for one that is binary or too large to show. */
  worktree_diff: { args: { threadId: string, from: string, to: string, path: string, }; result: FileDiff | null };
  /** Does what the preview that ended in `to` showed, or only to these paths of it. Refused if either side has changed since. It adds a `restore` entry, which can be undone. */
  worktree_apply: { args: { threadId: string, to: string, files?: Array<string> | null, }; result: null };
  /** Its threads go on in the project. Without `discard`, refused if it has changes that the project lacks. */
  worktree_remove: { args: { threadId: string, discard?: boolean | null, }; result: string | null };
  /** Trusts the project's `.tiller/project.json` for as long as it has this digest. */
  project_trust: { args: { project: string, digest: string, }; result: null };
  setup_status: { args: { threadId: string, }; result: SetupStatus };
  /** Starts the project's trusted setup in the thread's worktree. Prompts wait for it, and a notice tells how it ended. */
  setup_run: { args: { threadId: string, }; result: null };
  /** Returns once the setup has printed more than `from` bytes, or has ended. */
  setup_read: { args: { threadId: string, from: number, }; result: TerminalOutput };
  setup_stop: { args: { threadId: string, }; result: null };
  /** Gives up the checkpoint that is being recorded. The turn goes on without one. */
  checkpoint_skip: { args: { threadId: string, }; result: null };
  /** What is left of the scope's changes after reverts, by path. */
  changes_list: { args: { threadId: string, scope: Scope, }; result: Array<ChangedFile> };
  changes_compare: { args: { threadId: string, scope: Scope, file: Pick, }; result: Comparison };
  /** Fetches the thread's `remoteBranch`, for the scope `remote`. The end of a turn does so too. */
  changes_fetch: { args: { threadId: string, }; result: null };
  changes_seen: { args: { threadId: string, id: string, }; result: null };
  changes_keep: { args: { threadId: string, scope: Scope, files: Array<Pick>, }; result: null };
  /** What `changes_revert` would do now. */
  changes_preview: { args: { threadId: string, scope: Scope, files: Array<Pick>, }; result: Array<RevertOutcome> };
  /** Refused during a turn. It adds a `restore` entry, whose own changes can be reverted in turn. */
  changes_revert: { args: { threadId: string, scope: Scope, files: Array<Pick>, }; result: Array<RevertOutcome> };
  /** The file as an alterable decision would leave it, with all its hunks or only these. */
  decision_text: { args: { threadId: string, decisionId: string, hunks?: Array<number> | null, }; result: string };
  /** Takes back "Allow all edits". If that was the agent's own option, it ends the agent, and is refused during a turn. */
  edits_ask_again: { args: { threadId: string, }; result: null };
  /** It goes to the agent with the next prompt. */
  comment_add: { args: { threadId: string, comment: Comment, }; result: null };
  comment_remove: { args: { threadId: string, comment: Comment, }; result: null };
  /** Sends or queues a message that asks for the comments to be addressed. The composer's draft stays. */
  comments_send: { args: { threadId: string, }; result: null };
  /** A new thread with the entries before this message of the user's, and the message as its draft. */
  thread_branch: { args: { threadId: string, entryId: number, }; result: ThreadSummary };
  /** It may start the agent, to learn whether that can copy its memory. */
  thread_fork_preview: { args: { threadId: string, }; result: ForkPreview };
  /** A new thread with all the entries. With `worktree`, it works in a copy of the files as they are now. Refused during a turn. */
  thread_fork: { args: { threadId: string, worktree?: boolean | null, }; result: ThreadSummary };
  rules_list: { args: Record<symbol, never>; result: Array<ListedRule> };
  /** It also answers the waiting questions that it covers, and confirms a stored rule that is off. */
  rule_add: { args: { rule: Rule, }; result: null };
  rule_remove: { args: { rule: Rule, }; result: null };
  /** Makes a thread and a worktree for each model, all from the same files, and starts a trusted setup in each. A named branch gets each thread's number after it. Nothing is sent. */
  race_create: { args: { cwd: string, models: Array<string>, title: string, start?: WorktreeStart | null, addedFolders?: Array<string> | null, sandbox?: boolean | null, }; result: Array<ThreadSummary> };
  /** The same with a blank thread's project, folders and sandbox. It sends the text to all, with the draft's images. */
  race_start: { args: { threadId: string, models: Array<string>, text: string, start?: WorktreeStart | null, composer?: string | null, }; result: Array<ThreadSummary> };
  /** Sends or queues a message in each of the race's threads, or `only` these, but for those that are archived or have lost their worktree. */
  race_send: { args: { raceId: string, text: string, only?: Array<string> | null, }; result: null };
  race_status: { args: { raceId: string, }; result: Race };
  /** Returns once the check has a result for the thread's files as they are. Null with no check, or once archived. */
  race_check: { args: { threadId: string, }; result: CheckResult | null };
  /** As `worktree_apply`, and then stops and archives the race's other threads. Returns what there was to bring back. What another thread was kept for is taken out first, so call `race_undo` before a preview. */
  race_keep: { args: { threadId: string, to?: string | null, files?: Array<string> | null, }; result: Preview };
  /** Takes what was kept out of the project again, and the race's threads out of the archive. */
  race_undo: { args: { raceId: string, }; result: null };
  /** It looks at the files, to tell whether the last result still holds. */
  check_status: { args: { threadId: string, }; result: CheckStatus };
  /** For the thread's project. */
  check_configure: { args: { threadId: string, settings: CheckSettings, }; result: null };
  /** Starts the check in the thread's folder, unless it is running there. Returns the command. */
  check_run: { args: { threadId: string, }; result: string };
  /** Returns once the latest check has printed more than `from` bytes or has ended, or after 20 seconds. */
  check_read: { args: { threadId: string, from: number, }; result: TerminalOutput };
  /** The same as whole lines of plain text. */
  check_narrate: { args: { threadId: string, from: number, }; result: CheckNarration };
  check_stop: { args: { threadId: string, }; result: null };
  /** Sends or queues a message with the last check's failure. */
  check_send: { args: { threadId: string, }; result: null };
  /** Sends or queues `request`, with the end of `quote` fenced below it. The composer's draft stays. */
  agent_tell: { args: { threadId: string, request: string, quote: string, }; result: null };
  /** The thread's changes that the last commit lacks, without anyone else's edits. */
  commit_preview: { args: { threadId: string, }; result: CommitPlan };
  /** One file of a preview. Null for one that is not text. */
  commit_diff: { args: { threadId: string, file: Pick, }; result: FileDiff | null };
  /** Without `files`, all of a preview that has no caution. Refused during a turn. */
  commit_create: { args: { threadId: string, message: string, files?: Array<Pick> | null, }; result: CommitOutcome };
  /** Null outside a git repository. It asks no remote. */
  branch_status: { args: { threadId: string, }; result: BranchPosition | null };
  /** Makes a branch at the last commit, and switches to it. No file changes. */
  branch_start: { args: { threadId: string, name: string, }; result: null };
  branch_fetch: { args: { threadId: string, }; result: GitRefusal | null };
  /** It never forces. */
  branch_push: { args: { threadId: string, }; result: GitRefusal | null };
  /** Merges another branch's new commits. Conflicts are no refusal: `branch_status` then lists them. */
  branch_take_in: { args: { threadId: string, from: CommitSource, }; result: GitRefusal | null };
  /** Settles a conflict that has no markers. */
  merge_choose: { args: { threadId: string, path: string, side: MergeSide, }; result: null };
  /** Stages the files that were in conflict, and commits. Refused while one is not resolved. */
  merge_finish: { args: { threadId: string, }; result: GitRefusal | null };
  /** It adds a `restore` entry, which can be undone. */
  merge_abort: { args: { threadId: string, }; result: GitRefusal | null };
  pull_request_preview: { args: { threadId: string, }; result: PullRequestDraft };
  /** Pushes the branch first. */
  pull_request_create: { args: { threadId: string, title: string, body: string, base: string, draft?: boolean | null, }; result: PullRequestOutcome };
  /** That of the branch that the thread's folder is on. */
  pull_request_status: { args: { threadId: string, freshness: Freshness, }; result: PullRequest | null };
  /** The end of a check's log, up to its last error. */
  pull_request_log: { args: { threadId: string, job: string, }; result: string };
  /** `folder` counts from the thread's. */
  files_list: { args: { threadId: string, folder: string, }; result: Array<FolderEntry> };
  /** `known` is the stamp of what the caller has already. */
  file_read: { args: { threadId: string, path: string, known?: string | null, }; result: ViewedFile };
  /** Which turn wrote each line. `path` is absolute. */
  blame_read: { args: { path: string, }; result: Blame };
  /** The user's own terminals in this thread, oldest first. */
  shells_list: { args: { threadId: string, }; result: Array<ShellSummary> };
  /** It runs until it is closed or exits, or the service is stopped. */
  shell_start: { args: { threadId: string, }; result: ShellSummary };
  /** Returns once it has printed more than `from` bytes or has ended, or after 20 seconds. */
  shell_read: { args: { id: string, from: number, }; result: TerminalOutput };
  shell_write: { args: { id: string, text: string, }; result: null };
  shell_resize: { args: { id: string, columns: number, rows: number, }; result: null };
  /** The names of the programs that run in it. */
  shell_status: { args: { id: string, }; result: Array<string> };
  /** Ends it, and all that it has started. */
  shell_close: { args: { id: string, }; result: null };
  /** Reads the settings again. The first call waits for the login shell. */
  agents_list: { args: Record<symbol, never>; result: AgentList };
  /** Starts the agent, runs `initialize` and ends it. With `project`, that project's MCP servers count too. */
  agents_test: { args: { id: string, project?: string | null, }; result: AgentReport };
  agents_stop_test: { args: { id: string, }; result: null };
  /** For the built-in agent and each one that is available, how far a rule that denies reading holds. */
  rules_read_reach: { args: Record<symbol, never>; result: Array<AgentReadReach> };
  settings_read: { args: Record<symbol, never>; result: SettingsView };
  /** Returns the revision of the settings and MCP files as soon as it is not `revision`, or after a while. */
  settings_wait: { args: { revision?: string | null, project?: string | null, }; result: string };
  /** Why secrets cannot be stored, if they cannot. */
  settings_keychain_problem: { args: Record<symbol, never>; result: string | null };
  /** Writes what differs from `was`, the form as it was read. Without `was`, adds the agent. */
  settings_save_agent: { args: { agent: AgentForm, was?: AgentForm | null, }; result: null };
  /** Removes its entry and its secrets. */
  settings_remove_agent: { args: { id: string, }; result: null };
  /** Adds the agents of an OAB Studio file, by default the one that Studio uses, or of Zed's `settings.json`. */
  settings_import_studio: { args: { path?: string | null, }; result: Array<string> };
  settings_save_provider: { args: { provider: string, baseUrl: string, apiKey?: FormValue | null, }; result: null };
  /** The lists fetched last. It touches neither the network nor the keychain. */
  models_list: { args: Record<symbol, never>; result: Array<ModelGroup> };
  models_refresh: { args: { provider: string, }; result: ModelGroup };
  mcp_list: { args: { project?: string | null, }; result: McpOverview };
  /** Trusts the project's `.mcp.json` for as long as it has this digest. Without one, withdraws the trust. */
  mcp_trust: { args: { project: string, digest?: string | null, }; result: null };
  /** One of the user's own servers, for editing. */
  mcp_form: { args: { name: string, }; result: McpForm };
  /** Writes what differs from `was`, the form as it was read. Without `was`, adds the server. */
  mcp_save: { args: { server: McpForm, was?: McpForm | null, }; result: null };
  /** Removes its entry and its secrets. */
  mcp_remove: { args: { name: string, }; result: null };
  /** Adds all the servers in a piece of JSON, or none. Returns a sentence on each. */
  mcp_paste: { args: { text: string, }; result: Array<string> };
  /** The inputs with no value that keep a server from a session with this model. */
  mcp_questions: { args: { model: string, project: string, }; result: Array<McpQuestion> };
  /** Keeps the answer for `${input:ID}` in the keychain: for the user's file, or with `project` for that one's. */
  mcp_answer: { args: { id: string, answer: string, project?: string | null, }; result: null };
  mcp_forget_answer: { args: { id: string, project?: string | null, }; result: null };
  /** Connects to one of the user's servers, or with `ofProject` one of the project's, and returns its tools' names. */
  mcp_test: { args: { name: string, project?: string | null, ofProject?: boolean | null, }; result: Array<string> };
  mcp_stop_test: { args: { name: string, }; result: null };
  /** The index fetched last, after a try to fetch it again if `refresh`. */
  registry_list: { args: { refresh: boolean, }; result: RegistryList };
  /** Empty for the public registry. */
  registry_set_url: { args: { url: string, }; result: null };
  /** Installs or updates, and returns when that is done. */
  registry_install: { args: { id: string, }; result: null };
  /** The installs under way, by id. */
  registry_progress: { args: Record<symbol, never>; result: { [key in string]: InstallProgress } };
  registry_cancel: { args: { id: string, }; result: null };
  registry_remove: { args: { id: string, }; result: null };
  /** The agent's stderr and traffic since Tiller started, past the line `after`: the last of each, without secrets. */
  agent_log: { args: { model: string, after?: number | null, }; result: Array<LogLine> };
  /** Ends the agent's processes in all projects, and their running turns. */
  agent_restart_everywhere: { args: { model: string, }; result: null };
  /** Null for an agent on this machine. */
  agent_whereabouts: { args: { model: string, }; result: Whereabouts | null };
  /** Dials the thread's remote agent now, if the link to it is down. */
  agent_reconnect: { args: { threadId: string, }; result: null };
  /** The whole id that begins so. */
  thread_resolve: { args: { start: string, }; result: string };
  /** The thread's state, with every entry from `from` on, or else those of its running turn. */
  thread_follow: { args: { threadId: string, from?: number | null, }; result: ThreadSnapshot };
  /** Finds or makes a run's thread, unless its agent cannot start. `model` defaults to the one used last. */
  run_thread: { args: { thread: RunThread, model?: string | null, addedFolders?: Array<string> | null, sandbox?: boolean | null, }; result: ReadyThread };
  /** Begins a turn, unless one runs, and leaves the draft alone. With `approve`, no question waits for a client. */
  run_prompt: { args: { threadId: string, text: string, approve?: Approve | null, options?: Array<OptionWish> | null, }; result: Bookmark };
  /** Returns once all that a `tiller run` has started has ended. For another caller it does nothing. */
  run_end: { args: Record<symbol, never>; result: null };
  /** What `tiller diff` prints. */
  changes_patch: { args: { threadId: string, }; result: ThreadPatch };
  /** Reverts what the last turn changed, except where that may not be the agent's work. */
  changes_undo: { args: { threadId: string, }; result: Undone };
  /** What is missing or wrong on the service's machine. It holds no secret. */
  doctor_report: { args: Record<symbol, never>; result: Array<Finding> };
  project_file: { args: { project: string, }; result: ProjectFile };
  /** A new worktree's setup as whole lines of plain text. Without `from`: what runs, or why nothing does. */
  setup_narrate: { args: { threadId: string, from?: number | null, }; result: TerminalOutput };
  service_status: { args: Record<symbol, never>; result: ServiceStatus };
  /** Interrupts every turn. The connection closes when the service is gone. */
  service_stop: { args: Record<symbol, never>; result: null };
  web_status: { args: Record<symbol, never>; result: WebStatus };
  /** Lets browsers in, and makes a link that pairs one. Without `settings`, the last ones hold. */
  web_on: { args: { settings?: WebSettings | null, }; result: Pairing };
  /** Devices stay paired, for when it is on again. */
  web_off: { args: Record<symbol, never>; result: null };
  /** Its connections end at once. */
  web_revoke: { args: { id: string, }; result: null };
};
