/**
 * The sentences in which the rules of src/perception give evidence. Findings are stored as these
 * sentences, so their facts are read back out of them.
 */

/** Each is as the daemon wrote it, with its quotes, and "" where the sentence has none. */
export type Facts = Record<keyof typeof SHAPES, string>;

const QUOTED = String.raw`"(?:[^"\\]|\\.)*"`;
const NAME = String.raw`(?:${QUOTED}|[^\s"]+?)`;
const NUMBER = String.raw`\d+`;
const TIME = String.raw`[\d:]+`;

const SHAPES = {
  command: QUOTED,
  error: QUOTED,
  symptom: QUOTED,
  path: NAME,
  paths: `${NAME}(?:, ${NAME})*`,
  peer: `${NAME} ${NAME}`,
  count: NUMBER,
  edits: NUMBER,
  limit: NUMBER,
  more: NUMBER,
  time: TIME,
  readAt: TIME,
};

const ERROR = "(?: Latest error: {error}\\.)?";
const FILES = "{paths}(?:, \\+{more} more)?\\.";
const LOOPS = ["repeated_failed_build", "test_stuck"];

/** For each sentence, the kinds of finding that use it, and its pattern. */
const SENTENCES = {
  commandFails: [LOOPS, `{command} failed {count} times since {time}, in {path}\\.${ERROR}`],
  testFails: [
    LOOPS,
    `The test {symptom} has failed {count} times since {time}, last in {command}\\.${ERROR}`,
  ],
  errorReturns: [
    LOOPS,
    "The error {symptom} has come back {count} times since {time}, last in {command}\\.",
  ],
  broken: [
    ["build_broken_after_my_edit"],
    "After {edits} edits? of {path}, {count} failures? of {command} named it, " +
      "and none has passed since\\.",
  ],
  unverified: [
    ["unverified_edits"],
    `{count} source files? changed after the last passing build or test, at {time}: ${FILES}`,
  ],
  context: [
    ["context_pressure"],
    "The latest request held {count} tokens; the threshold is {limit}\\.",
  ],
  stale: [
    ["stale_file_view"],
    "{path} changed outside the session at {time}, after it was read at {readAt} " +
      "and before it was edited\\.",
  ],
  changedOutside: [
    ["external_modified_during_session"],
    `{count} files? that this session had seen changed outside the session: ${FILES}`,
  ],
  changedByPeer: [
    ["peer_edit_conflict"],
    `{count} files? that this session had seen changed in another live session: ${FILES}`,
  ],
  conflict: [
    ["peer_edit_conflict"],
    "Another live session \\({peer}\\) edited {path} at {time}, after this one last read it\\. " +
      "Both are editing it\\.",
  ],
} satisfies Record<string, [kinds: string[], pattern: string]>;

export type Sentence = keyof typeof SENTENCES;

function compile(pattern: string): RegExp {
  const group = (_: string, name: keyof Facts): string => `(?<${name}>${SHAPES[name]})`;
  return new RegExp(`^${pattern.replace(/\{(\w+)\}/g, group)}$`);
}

/** Undefined for any other wording, such as that of a finding which the Go TMA1 stored. */
export function readEvidence(kind: string, evidence: string): [Sentence, Facts] | undefined {
  for (const [sentence, [kinds, pattern]] of Object.entries(SENTENCES)) {
    const found = kinds.includes(kind) && compile(pattern).exec(evidence)?.groups;
    if (!found) continue;
    const facts = Object.keys(SHAPES).map((name) => [name, found[name] ?? ""]);
    return [sentence as Sentence, Object.fromEntries(facts) as Facts];
  }
  return undefined;
}
