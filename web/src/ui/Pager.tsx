import type { JSX } from "preact";
import { formatCount } from "../text/format";
import { common } from "../text/common";

export interface Paging {
  /** Counted from 0. */
  page: number;
  lastPage: number;
  /** The rows shown are start up to, and without, end. */
  start: number;
  end: number;
  count: number;
}

/** The page nearest to `wanted` that exists. */
export function paginate(count: number, size: number, wanted: number): Paging {
  const lastPage = Math.max(0, Math.ceil(count / size) - 1);
  const page = Math.min(Math.max(wanted, 0), lastPage);
  return { page, lastPage, start: page * size, end: Math.min(count, (page + 1) * size), count };
}

interface PagerProps {
  paging: Paging;
  onChange: (page: number) => void;
}

export function Pager({ paging, onChange }: PagerProps): JSX.Element | null {
  const { page, lastPage, start, end, count } = paging;
  if (lastPage === 0) return null;
  const steps = [
    { label: common.paging.first, to: 0 },
    { label: common.paging.previous, to: Math.max(page - 1, 0) },
    { label: common.paging.next, to: Math.min(page + 1, lastPage) },
    { label: common.paging.last, to: lastPage },
  ];
  return (
    <nav class="pager" aria-label={common.paging.label}>
      <span role="status">
        {common.paging.shown(formatCount(start + 1), formatCount(end), formatCount(count))}
      </span>
      {steps.map(({ label, to }) => (
        // A disabled button would drop the keyboard's focus on reaching either end.
        <button
          key={label}
          type="button"
          class="button"
          aria-disabled={to === page}
          onClick={() => onChange(to)}
        >
          {label}
        </button>
      ))}
    </nav>
  );
}
