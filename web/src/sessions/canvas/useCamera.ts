/** Panning, zooming and dragging on the stage. It keeps everything in view until the reader moves. */
import type { DOMAttributes, RefObject } from "preact";
import { useRef } from "preact/hooks";

import type { Layout, Point } from "./layout";

const SCALES = { least: 0.15, fitted: 1.25, most: 3 };
const DRAG_PX = 4;

interface View extends Point {
  scale: number;
}

interface Drag {
  last: Point;
  agent?: string;
  hasMoved: boolean;
}

export interface Camera {
  view: View;
  fit: () => void;
  zoom: (factor: number) => void;
  pan: (dx: number, dy: number) => void;
  handlers: DOMAttributes<HTMLDivElement>;
}

function fitted(points: readonly Point[], { clientWidth, clientHeight }: HTMLElement): View {
  const [xs, ys] = [points.map(({ x }) => x), points.map(({ y }) => y)];
  const [left, right] = [Math.min(...xs), Math.max(...xs)];
  const [top, bottom] = [Math.min(...ys), Math.max(...ys)];
  const scale = Math.min(
    SCALES.fitted,
    clientWidth / (right - left),
    clientHeight / (bottom - top),
  );
  const x = (clientWidth - scale * (left + right)) / 2;
  return { x, y: (clientHeight - scale * (top + bottom)) / 2, scale };
}

export function useCamera(
  stage: RefObject<HTMLElement>,
  layout: Layout,
  points: readonly Point[],
  redraw: () => void,
): Camera {
  const chosen = useRef<View>();
  const drag = useRef<Drag>();
  const box = stage.current;
  const canFit = box && box.clientWidth > 0 && points.length > 0;
  const view = chosen.current ?? (canFit ? fitted(points, box) : { x: 0, y: 0, scale: 1 });

  function choose(next: View | undefined): void {
    chosen.current = next;
    redraw();
  }
  function pan(dx: number, dy: number): void {
    const from = chosen.current ?? view;
    choose({ ...from, x: from.x + dx, y: from.y + dy });
  }
  function zoomAt(factor: number, { x, y }: Point): void {
    const from = chosen.current ?? view;
    const scale = Math.max(SCALES.least, Math.min(SCALES.most, from.scale * factor));
    const ratio = scale / from.scale;
    choose({ x: x - ratio * (x - from.x), y: y - ratio * (y - from.y), scale });
  }

  const handlers: Camera["handlers"] = {
    onPointerDown: ({ target, clientX: x, clientY: y }) => {
      const agent = (target as Element).closest<HTMLElement>("[data-agent]")?.dataset.agent;
      drag.current = { last: { x, y }, agent, hasMoved: false };
    },
    onPointerMove: ({ currentTarget, pointerId, buttons, clientX: x, clientY: y }) => {
      if (!drag.current || buttons === 0) return;
      const { last, agent = "", hasMoved } = drag.current;
      const [dx, dy] = [x - last.x, y - last.y];
      if (!hasMoved && Math.hypot(dx, dy) < DRAG_PX) return;
      // Capturing also keeps the end of a drag from counting as a click.
      currentTarget.setPointerCapture(pointerId);
      drag.current = { last: { x, y }, agent, hasMoved: true };
      const at = layout.positionOf(agent);
      if (at) layout.pin(agent, { x: at.x + dx / view.scale, y: at.y + dy / view.scale });
      pan(at ? 0 : dx, at ? 0 : dy);
    },
    onPointerUp: () => (drag.current = undefined),
    onWheel: (event) => {
      event.preventDefault();
      const { left, top } = event.currentTarget.getBoundingClientRect();
      zoomAt(Math.exp(-event.deltaY / 600), { x: event.clientX - left, y: event.clientY - top });
    },
  };
  const centre = (): Point => ({ x: (box?.clientWidth ?? 0) / 2, y: (box?.clientHeight ?? 0) / 2 });
  return {
    view,
    pan,
    handlers,
    fit: () => choose(undefined),
    zoom: (factor) => zoomAt(factor, centre()),
  };
}
