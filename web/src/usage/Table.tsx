import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Figures, Key, Report, Row } from "../api/usage";
import { localDay } from "../base/calendar";
import { oneOf } from "../base/choices";
import type { Address } from "../frame/address";
import { FILTER_KEYS } from "../frame/filter";
import { setOptions } from "../frame/navigation";
import { rowLabel } from "../text/labels";
import { common } from "../text/common";
import { Badge } from "../ui/Badge";
import { Icon } from "../ui/Icon";
import { Pager, paginate } from "../ui/Pager";
import { Heading } from "../ui/Table";
import { Figure } from "./Figure";
import { FIGURE_NAMES } from "./figures";
import { rowHref } from "./links";
import { sortRows } from "./sorting";
import { text } from "./text";
import { formatSort, nextSort, type Column, type Sort } from "./view";

const PAGE_ROWS = 50;

interface HeadingProps {
  column: Column;
  label: string;
  kind: "name" | "figure";
  sort: Sort;
}

function SortHeading({ column, label, kind, sort }: HeadingProps): JSX.Element {
  return (
    <Heading
      {...{ label, kind }}
      descending={sort.column === column ? sort.descending : undefined}
      onSort={() => setOptions({ sort: formatSort(nextSort(sort, column)) })}
    />
  );
}

function NameCell({ name, row, href }: { name: Key; row: Row; href?: string }): JSX.Element {
  const value = row[name] ?? "";
  const label = rowLabel(name, row);
  const hint = name === "project" && row.project_root ? row.project_root : label;
  const filter = value ? oneOf(FILTER_KEYS, name) : undefined;
  return (
    <th scope="row" class="name">
      <div class={value || name === "subagent" ? "label" : "label unknown"}>
        {href ? (
          <a href={href} title={name === "session" ? label : text.table.sessionsOf(hint)}>
            <bdi>{label}</bdi>
          </a>
        ) : (
          <bdi title={hint}>{label}</bdi>
        )}
        {name === "model" && row.unpriced_calls > (row.uncounted_calls ?? 0) && (
          <Badge tone="warning">{text.unpriced.mark}</Badge>
        )}
        {filter && (
          <button
            type="button"
            class="usage-only"
            title={text.table.only(label)}
            onClick={() => setOptions({ [filter]: value })}
          >
            <Icon name="filter" />
          </button>
        )}
      </div>
    </th>
  );
}

/** With `dearest`, the cost gets a bar on that scale. */
function FigureCells({ figures, dearest }: { figures: Figures; dearest?: number }): JSX.Element {
  return (
    <>
      <td class="share" aria-hidden="true">
        {dearest && figures.cost_usd ? (
          <span style={{ width: `${(100 * figures.cost_usd) / dearest}%` }} />
        ) : null}
      </td>
      {FIGURE_NAMES.map((name) => (
        <td key={name} class={name === "cost" ? "figure cost" : "figure"}>
          <Figure name={name} figures={figures} />
        </td>
      ))}
    </>
  );
}

interface TableProps {
  report: Report;
  sort: Sort;
  address: Address;
}

export function Table({ report, sort, address }: TableProps): JSX.Element {
  const { column, descending } = sort;
  const by = report.query.by.filter((key) => key !== "hour");
  const today = localDay(Date.now());
  const rows = useMemo(
    () => sortRows(report.rows, { column, descending }),
    [report, column, descending],
  );
  const dearest = rows.reduce((most, row) => Math.max(most, row.cost_usd ?? 0), 0);

  // A refresh keeps the reader's page. Another query or order begins at the first.
  const listing = JSON.stringify([report.query, sort]);
  const [turned, turn] = useState({ listing, page: 0 });
  const paging = paginate(rows.length, PAGE_ROWS, turned.listing === listing ? turned.page : 0);

  return (
    <>
      <div class="table-scroll">
        <table aria-label={text.table.title}>
          <thead>
            <tr>
              {by.map((key) => (
                <SortHeading
                  key={key}
                  column={key}
                  label={common.keys[key]}
                  kind="name"
                  sort={sort}
                />
              ))}
              <td class="share" aria-hidden="true" />
              {FIGURE_NAMES.map((name) => (
                <SortHeading
                  key={name}
                  column={name}
                  label={common.figures[name]}
                  kind="figure"
                  sort={sort}
                />
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.slice(paging.start, paging.end).map((row) => (
              <tr key={JSON.stringify([by.map((key) => row[key]), row.project_root])}>
                {by.map((key) => (
                  <NameCell
                    key={key}
                    name={key}
                    row={row}
                    href={rowHref(address, by, row, today)}
                  />
                ))}
                <FigureCells figures={row} dearest={dearest} />
              </tr>
            ))}
          </tbody>
          <tfoot>
            <tr>
              <th scope="row" class="name" colSpan={by.length}>
                {common.total}
              </th>
              <FigureCells figures={report.total} />
            </tr>
          </tfoot>
        </table>
      </div>
      <Pager paging={paging} onChange={(page) => turn({ listing, page })} />
    </>
  );
}
