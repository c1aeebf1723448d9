import type { JSX } from "preact";
import { Fact, Word } from "./parts";
import { text } from "./text";

/** What a session was seen to do. */
export interface Seen {
  files: string[];
  commands: { command: string; exit_code: number | null; failed: boolean }[];
  last_test?: { command: string; result: string };
  commits: { id: string; subject: string }[];
}

/** Facts, for a list of the class `knowledge-facts`. */
export function Evidence({ seen }: { seen: Seen | null }): JSX.Element | null {
  if (!seen) return null;
  return (
    <>
      <Fact label={text.work.edited}>
        {seen.files.map((path) => (
          <div key={path}>
            <code>{path}</code>
          </div>
        ))}
      </Fact>
      {seen.last_test && (
        <Fact label={text.work.lastTest}>
          <Word of={seen.last_test.result} /> <code>{seen.last_test.command}</code>
        </Fact>
      )}
      <Fact label={text.work.commands}>
        {seen.commands.map(({ command, failed }, index) => (
          <div key={index}>
            <code>{command}</code> {failed && <Word of="failed" />}
          </div>
        ))}
      </Fact>
      <Fact label={text.work.commits}>
        {seen.commits.map(({ id, subject }) => (
          <div key={id}>
            <code>{id.slice(0, 8)}</code> <bdi>{subject}</bdi>
          </div>
        ))}
      </Fact>
    </>
  );
}
