import type { JSX } from "preact";

/** Text with each occurrence of `term`, in any case, highlighted. */
export function Marked({ children, term }: { children: string; term: string }): JSX.Element {
  if (term === "") return <>{children}</>;
  const literal = term.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const pieces = children.split(new RegExp(`(${literal})`, "i"));
  return <>{pieces.map((piece, at) => (at % 2 ? <mark key={at}>{piece}</mark> : piece))}</>;
}
