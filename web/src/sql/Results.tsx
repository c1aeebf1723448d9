import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { formatCompact, formatDuration, formatMoment } from "../text/format";
import { Blank } from "../ui/Blank";
import { Chart, seriesColour } from "../ui/Chart";
import { Card } from "../ui/Panel";
import { Segmented } from "../ui/Segmented";
import { Table, type Column } from "../ui/Table";
import { cellText, instantOf, isFigure, isNumber, plotOf, type Result } from "./result";
import { text } from "./text";

const SHAPES = ["table", "bars", "lines"] as const;
const CELL_CHARACTERS = 200;
const TICK_CHARACTERS = 13;

function cut(written: string, most: number): string {
  const characters = Array.from(written.slice(0, 2 * most + 1));
  return characters.length > most ? `${characters.slice(0, most - 1).join("")}…` : written;
}

function columnsOf(result: Result): Column<unknown[]>[] {
  return result.columns.map((column, index) => ({
    label: column.name,
    kind: isFigure(result, index) ? "figure" : "name",
    cell: (row) =>
      row[index] === null ? (
        <span class="unknown">NULL</span>
      ) : (
        <bdi class="sql-cell">{cut(cellText(column, row[index]), CELL_CHARACTERS)}</bdi>
      ),
    sortBy: ({ [index]: cell }) => {
      if (cell === null) return null;
      return isNumber(cell) ? Number(cell) : cellText(column, cell);
    },
  }));
}

function WholeRow({ result, row }: { result: Result; row: unknown[] }): JSX.Element {
  return (
    <dl class="sql-row">
      {result.columns.map((column, index) => (
        <div key={index}>
          <dt>{column.name}</dt>
          <dd>{row[index] === null ? "NULL" : cellText(column, row[index])}</dd>
        </div>
      ))}
    </dl>
  );
}

function Drawn({ result, kind }: { result: Result; kind: "bars" | "lines" }): JSX.Element {
  const plot = plotOf(result);
  if (!plot) return <Blank>{text.notDrawable}</Blank>;
  const [axis] = result.columns;
  function heading(point: number): string {
    const ms = instantOf(axis, plot?.points[point]);
    return ms === undefined ? cellText(axis, plot?.points[point]) : formatMoment(ms);
  }
  return (
    <>
      {plot.isCut && <p class="stale">{text.partlyDrawn}</p>}
      <Chart
        title={text.result}
        kind={kind}
        height={300}
        count={plot.points.length}
        series={plot.series.map((each, index) => ({ ...each, colour: seriesColour(index) }))}
        heading={heading}
        tick={(point) => cut(heading(point), TICK_CHARACTERS)}
        format={String}
        formatTick={formatCompact}
      />
    </>
  );
}

export function Results({ result, busy }: { result: Result; busy: boolean }): JSX.Element {
  const [shape, setShape] = useState<(typeof SHAPES)[number]>("table");
  const controls = (
    <Segmented
      label={text.shape}
      value={shape}
      choices={SHAPES.map((value) => ({ value, label: text.shapes[value] }))}
      onChange={setShape}
    />
  );
  const note = text.summary(result.rows.length, formatDuration(result.milliseconds));
  return (
    <Card title={text.result} {...{ note, controls, busy }}>
      {result.rows.length === 0 ? (
        <Blank>{text.noRows}</Blank>
      ) : shape === "table" ? (
        <Table
          key={result}
          label={text.result}
          columns={columnsOf(result)}
          rows={result.rows}
          expand={(row) => <WholeRow result={result} row={row} />}
        />
      ) : (
        <Drawn result={result} kind={shape} />
      )}
    </Card>
  );
}
