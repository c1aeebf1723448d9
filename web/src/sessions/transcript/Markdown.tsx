/** Markdown as elements. HTML in it stays text, and an image is only a link. */
import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import type { ComponentChildren, JSX } from "preact";
import { useMemo } from "preact/hooks";
import { Diff } from "./Diff";

const ENTITIES = new Map([
  ["&amp;", "&"],
  ["&lt;", "<"],
  ["&gt;", ">"],
  ["&quot;", '"'],
  ["&nbsp;", "\u00a0"],
]);

function drawAll(tokens: readonly Token[] = []): ComponentChildren[] {
  return tokens.map((token) => draw(token as MarkedToken));
}

/** Any other target, such as a path, is shown on hover and leads nowhere. */
function drawLink(href: string, content: ComponentChildren): JSX.Element {
  if (!/^https?:\/\//i.test(href)) return <u title={href}>{content}</u>;
  return (
    <a class="link" href={href} title={href} target="_blank" rel="noreferrer noopener">
      {content}
    </a>
  );
}

function drawTable({ header, rows }: Tokens.Table): JSX.Element {
  const drawRow = (cells: Tokens.TableCell[], index: number): JSX.Element => (
    <tr key={index}>
      {cells.map(({ header: isHeading, align, tokens, text }, column) => {
        const Cell = isHeading && text !== "" ? "th" : "td";
        return (
          <Cell key={column} style={{ textAlign: align }}>
            {drawAll(tokens)}
          </Cell>
        );
      })}
    </tr>
  );
  return (
    <table>
      <thead>{drawRow(header, 0)}</thead>
      <tbody>{rows.map(drawRow)}</tbody>
    </table>
  );
}

function drawList({ ordered, start, items }: Tokens.List): JSX.Element {
  const entries = items.map((item, index) => <li key={index}>{drawAll(item.tokens)}</li>);
  return ordered ? <ol start={Number(start)}>{entries}</ol> : <ul>{entries}</ul>;
}

function draw(token: MarkedToken): ComponentChildren {
  switch (token.type) {
    case "space":
    case "def":
      return null;
    case "paragraph":
      return <p>{drawAll(token.tokens)}</p>;
    case "heading":
      // A reply's headings are no part of the page's outline.
      return <p class="sessions-heading">{drawAll(token.tokens)}</p>;
    case "blockquote":
      return <blockquote>{drawAll(token.tokens)}</blockquote>;
    case "code":
      return token.lang === "diff" ? <Diff patch={token.text} /> : <pre>{token.text}</pre>;
    case "list":
      return drawList(token);
    case "checkbox":
      return token.checked ? "☑ " : "☐ ";
    case "table":
      return drawTable(token);
    case "hr":
      return <hr />;
    case "br":
      return <br />;
    case "strong":
      return <strong>{drawAll(token.tokens)}</strong>;
    case "em":
      return <em>{drawAll(token.tokens)}</em>;
    case "del":
      return token.raw.startsWith("~~") ? <del>{drawAll(token.tokens)}</del> : token.raw;
    case "codespan":
      return <code>{token.text}</code>;
    case "link":
      return drawLink(token.href, token.text === "" ? token.href : drawAll(token.tokens));
    case "image":
      return drawLink(token.href, token.text || token.href);
    case "escape":
      return token.text;
    case "text":
      if (token.tokens) return drawAll(token.tokens);
      return token.text.replace(/&\w+;/g, (entity) => ENTITIES.get(entity) ?? entity);
    default:
      return <span class="sessions-plain">{token.raw}</span>;
  }
}

export function Markdown({ source }: { source: string }): JSX.Element {
  const content = useMemo(() => {
    try {
      return drawAll(Lexer.lex(source, { gfm: true, breaks: true }));
    } catch {
      // Nesting can be deeper than the stack.
      return <p class="sessions-plain">{source}</p>;
    }
  }, [source]);
  return <div class="sessions-markdown">{content}</div>;
}
