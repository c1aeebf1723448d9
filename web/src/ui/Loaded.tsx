import type { ComponentChildren, JSX } from "preact";
import type { Data } from "../frame/useData";
import { common } from "../text/common";
import { Blank } from "./Blank";

export interface LoadedProps<T> {
  data: Data<T>;
  /** By default, an empty array is. */
  isEmpty?: (value: T) => boolean;
  /** Says why there is nothing. */
  empty?: ComponentChildren;
  children: (value: T) => ComponentChildren;
}

function isEmptyList(value: unknown): boolean {
  return Array.isArray(value) && value.length === 0;
}

/** Draws the value, or else that it is loading, is empty or failed. */
export function Loaded<T>(props: LoadedProps<T>): JSX.Element {
  const { data, isEmpty = isEmptyList, empty = common.nothing, children } = props;
  if (data.value === undefined && data.error !== undefined) {
    return (
      <Blank title={common.failed}>
        <samp role="alert">{data.error}</samp>
        <button type="button" class="button" onClick={data.reload}>
          {common.retry}
        </button>
      </Blank>
    );
  }
  if (data.value === undefined || (data.loading && isEmpty(data.value))) {
    return (
      <div class="blank waiting" aria-busy="true">
        {common.loading}
      </div>
    );
  }
  return (
    <>
      {data.error !== undefined && <p class="stale">{common.stale(data.error)}</p>}
      {isEmpty(data.value) ? <Blank>{empty}</Blank> : children(data.value)}
    </>
  );
}
