/** Rows of single figures, each from the first row of a named query. */
import type { ComponentChildren, JSX } from "preact";
import { useLoad, type Data } from "../frame/useData";
import { Loaded } from "../ui/Loaded";
import { Panel } from "../ui/Panel";
import { Stat, Stats } from "../ui/Stat";
import { ignoredNote, type Heading, type ViewPanel } from "./Frame";
import { shown, type Measure } from "./measures";
import { fetchPanel, keyOf, type Answer, type Query, type Row, type Scope } from "./query";

export interface Figure extends Measure {
  query: Query;
  note?: (row: Row) => ComponentChildren;
  tone?: (row: Row) => "good" | "warning" | "error" | undefined;
}

function useAnswers(scope: Scope, figures: readonly Figure[]): Data<Answer[]> {
  const queries = figures.map(({ query }) => query);
  return useLoad(keyOf(scope, queries), (signal) =>
    Promise.all(queries.map((query) => fetchPanel(scope, query, signal))),
  );
}

interface FigureRowProps {
  figures: readonly Figure[];
  answers: readonly Answer[];
}

function FigureRow({ figures, answers }: FigureRowProps): JSX.Element {
  return (
    <Stats>
      {figures.map((figure, index) => {
        const row = answers[index]?.rows[0] ?? {};
        const note = ignoredNote(answers[index]) ?? figure.note?.(row);
        return (
          <Stat key={figure.label} label={figure.label} note={note} tone={figure.tone?.(row)}>
            {shown(figure, row)}
          </Stat>
        );
      })}
    </Stats>
  );
}

interface KeyFiguresProps {
  scope: Scope;
  label: string;
  figures: readonly Figure[];
}

export function KeyFigures({ scope, label, figures }: KeyFiguresProps): JSX.Element {
  const data = useAnswers(scope, figures);
  return (
    <section class="panel agents-figures" aria-label={label} aria-busy={data.loading}>
      <div class="panel-body">
        <Loaded data={data}>{(answers) => <FigureRow {...{ figures, answers }} />}</Loaded>
      </div>
    </section>
  );
}

export function figureRow({ title, note }: Heading, figures: readonly Figure[]): ViewPanel {
  return function FigurePanel({ scope }) {
    const data = useAnswers(scope, figures);
    return (
      <Panel title={title} note={note} wide data={data}>
        {(answers) => (
          <div class="agents-row">
            <FigureRow {...{ figures, answers }} />
          </div>
        )}
      </Panel>
    );
  };
}
