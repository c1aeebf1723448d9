import type { JSX } from "preact";

/** How much stands before the first match, so that the match is in view on one line. */
const LEAD_CHARS = 36;

/** The text in pieces, of which every second is a match of one of the query's words. */
export function splitMatches(text: string, query: string): string[] {
  const words = query.split(/\s+/).filter((word) => word !== "");
  if (words.length === 0) return [text];
  const escaped = [query, ...words].map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  return text.split(new RegExp(`(${escaped.join("|")})`, "i"));
}

export function Highlight(props: { text: string; query: string; cuts?: boolean }): JSX.Element {
  const [lead = "", ...rest] = splitMatches(props.text, props.query);
  const characters = Array.from(lead);
  const isCut = props.cuts && rest.length > 0 && characters.length > LEAD_CHARS;
  return (
    <bdi class="one-line">
      {isCut ? `…${characters.slice(-LEAD_CHARS).join("")}` : lead}
      {rest.map((piece, index) => (index % 2 ? piece : <mark key={index}>{piece}</mark>))}
    </bdi>
  );
}
