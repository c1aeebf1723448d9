import type { RefObject } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";

/**
 * How many of a list's `count` items to draw: `step` of them, and `step` more whenever the last
 * one drawn comes into view. The ref goes on the element whose children they are.
 */
export function useGrowing<List extends Element>(
  count: number,
  step: number,
): [number, RefObject<List>] {
  const list = useRef<List>(null);
  const [drawn, setDrawn] = useState(step);
  // After every render, since the last item may be another.
  useEffect(() => {
    const last = list.current?.lastElementChild;
    if (!last || drawn >= count) return undefined;
    const observer = new IntersectionObserver((entries) => {
      if (entries.some(({ isIntersecting }) => isIntersecting)) setDrawn(drawn + step);
    });
    observer.observe(last);
    return () => observer.disconnect();
  });
  return [drawn, list];
}
