import { Fragment, type ComponentChildren, type JSX } from "preact";
import { useState } from "preact/hooks";
import { common } from "../text/common";
import { labelOrder } from "../text/labels";
import { Icon } from "./Icon";
import { Pager, paginate } from "./Pager";

type SortValue = string | number | null;

export interface Column<T> {
  label: string;
  /** A `figure` is set to the right. `text` takes the spare width, and is cut to one line. */
  kind?: "name" | "figure" | "text";
  cell: (row: T) => ComponentChildren;
  /** Makes the column sortable. Null, for what is unknown, comes last. */
  sortBy?: (row: T) => SortValue;
}

interface TableProps<T> {
  label: string;
  columns: readonly Column<T>[];
  /** Shown in this order until the reader sorts them. */
  rows: readonly T[];
  /** Keeps a row expanded when a refresh moves it. By default, its position. */
  rowKey?: (row: T) => string;
  pageSize?: number;
  /** What opens under a row. */
  expand?: (row: T) => ComponentChildren;
}

interface Order {
  column: number;
  descending: boolean;
}

/** Orders values either way, with null last. */
export function valueOrder(descending: boolean): (a: SortValue, b: SortValue) => number {
  const compareLabels = labelOrder();
  return (a, b) => {
    if (a === null || b === null) return Number(a === null) - Number(b === null);
    const order = typeof a === "string" ? compareLabels(a, String(b)) : a - Number(b);
    return descending ? -order : order;
  };
}

interface HeadingProps {
  label: string;
  kind: string;
  /** Undefined while another column sets the order. */
  descending?: boolean;
  onSort?: () => void;
}

export function Heading({ label, kind, descending, onSort }: HeadingProps): JSX.Element {
  const direction = descending ? "descending" : "ascending";
  return (
    <th scope="col" class={kind} aria-sort={descending === undefined ? undefined : direction}>
      {onSort ? (
        <button type="button" onClick={onSort}>
          {label}
          {descending !== undefined && <Icon name={direction} />}
        </button>
      ) : (
        label
      )}
    </th>
  );
}

function sorted<T>({ rows, columns }: TableProps<T>, order?: Order): readonly T[] {
  const sortBy = order && columns[order.column]?.sortBy;
  if (!sortBy) return rows;
  const compare = valueOrder(order.descending);
  return [...rows].sort((a, b) => compare(sortBy(a), sortBy(b)));
}

export function Table<T>(props: TableProps<T>): JSX.Element {
  const { label, columns, rowKey, pageSize = 50, expand } = props;
  const [order, setOrder] = useState<Order>();
  const [page, setPage] = useState(0);
  const [open, setOpen] = useState<string>();
  const rows = sorted(props, order);
  const paging = paginate(rows.length, pageSize, page);

  function sortOn(column: number): void {
    const again = order?.column === column;
    const descending = again ? !order.descending : columns[column]?.kind === "figure";
    setOrder({ column, descending });
    setPage(0);
  }

  function drawRow(row: T, position: number): JSX.Element {
    const key = rowKey?.(row) ?? String(paging.start + position);
    const isOpen = open === key;
    // A click anywhere in the row, but on a link, reaches the row's handler.
    const toggle = ({ target }: Event): void => {
      if (!(target as Element).closest("a")) setOpen(isOpen ? undefined : key);
    };
    return (
      <Fragment key={key}>
        <tr class={expand && "expandable"} onClick={expand && toggle}>
          {expand && (
            <td class="expander">
              <button type="button" aria-label={common.details} aria-expanded={isOpen}>
                <Icon name={isOpen ? "down" : "right"} />
              </button>
            </td>
          )}
          {columns.map(({ kind = "name", cell }, index) => (
            <td key={index} class={kind}>
              {cell(row)}
            </td>
          ))}
        </tr>
        {expand && isOpen && (
          <tr class="expansion">
            <td colSpan={columns.length + 1}>{expand(row)}</td>
          </tr>
        )}
      </Fragment>
    );
  }

  return (
    <>
      <div class="table-scroll" tabIndex={0}>
        <table aria-label={label}>
          <thead>
            <tr>
              {expand && <td class="expander" />}
              {columns.map((column, index) => (
                <Heading
                  key={index}
                  label={column.label}
                  kind={column.kind ?? "name"}
                  descending={order?.column === index ? order.descending : undefined}
                  onSort={column.sortBy && (() => sortOn(index))}
                />
              ))}
            </tr>
          </thead>
          <tbody>{rows.slice(paging.start, paging.end).map(drawRow)}</tbody>
        </table>
      </div>
      <Pager paging={paging} onChange={setPage} />
    </>
  );
}
