/** Places agents by forces: all push each other away, and a subagent is tied to its parent. */
import type { Agent } from "./scene";

export interface Point {
  x: number;
  y: number;
}

interface Body extends Point {
  /** The reader put it there. */
  isPinned: boolean;
}

/** An agent with its cards is wider than tall, so distances across count for less. */
const STRETCH = 1.7;
const TIE_LENGTH = 250;
const REACH = 330;
const GOLDEN_ANGLE = 2.4;
const AT_REST = 0.3;
const MOST_STEPS = 240;

export class Layout {
  private readonly bodies = new Map<string, Body>();
  private stepsLeft = 0;

  positionOf(id: string): Point | undefined {
    return this.bodies.get(id);
  }

  pin(id: string, point: Point): void {
    this.bodies.set(id, { ...point, isPinned: true });
    this.stepsLeft = MOST_STEPS;
  }

  /** Moves every agent a little. Returns whether any is still moving. */
  advance(agents: readonly Agent[]): boolean {
    const placed = agents.map((agent) => ({ agent, body: this.bodyOf(agent) }));
    if (this.stepsLeft === 0) return false;
    let fastest = 0;
    for (const { agent, body } of placed.filter((each) => !each.body.isPinned)) {
      const move = { x: -0.004 * body.x, y: -0.006 * body.y };
      for (const other of placed.filter((each) => each.body !== body)) {
        const [dx, dy] = [(body.x - other.body.x) / STRETCH, body.y - other.body.y];
        const distance = Math.max(Math.hypot(dx, dy), 1);
        const isTied = agent.parent === other.agent.id || other.agent.parent === agent.id;
        const push =
          0.12 * Math.max(0, REACH - distance) - (isTied ? 0.04 * (distance - TIE_LENGTH) : 0);
        move.x += (STRETCH * push * dx) / distance;
        move.y += (push * dy) / distance;
      }
      body.x += move.x;
      body.y += move.y;
      fastest = Math.max(fastest, Math.hypot(move.x, move.y));
    }
    this.stepsLeft = fastest < AT_REST ? 0 : this.stepsLeft - 1;
    return true;
  }

  private bodyOf({ id, parent }: Agent): Body {
    const known = this.bodies.get(id);
    if (known) return known;
    const origin = this.bodies.get(parent) ?? { x: 0, y: 0 };
    const angle = 1.1 + GOLDEN_ANGLE * (this.bodies.size - 1);
    const radius = this.bodies.size === 0 ? 0 : TIE_LENGTH / 2;
    const x = origin.x + STRETCH * radius * Math.cos(angle);
    const body = { x, y: origin.y + radius * Math.sin(angle), isPinned: false };
    this.bodies.set(id, body);
    this.stepsLeft = MOST_STEPS;
    return body;
  }
}
