/** Finds the messages of a conversation in log bodies and span attributes. */

export interface Message {
  role: string;
  content: string;
}

type Members = Readonly<Record<string, unknown>>;

function isObject(value: unknown): value is Members {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Text, or a list of parts. A part that is no text, such as a tool call, is shown as JSON. */
function textOf(content: unknown): string {
  if (typeof content === "string") return content;
  if (Array.isArray(content)) return content.map(textOf).join("\n");
  const text = isObject(content) ? (content.text ?? content.content) : undefined;
  return typeof text === "string" ? text : JSON.stringify(content);
}

function messagesIn(value: unknown, role: string): Message[] {
  if (Array.isArray(value)) return value.flatMap((item) => messagesIn(item, role));
  if (!isObject(value)) return [];
  if (isObject(value.message)) return messagesIn(value.message, role || "assistant");
  const own = typeof value.role === "string" ? value.role : role;
  const content = value.content ?? value.parts ?? value.tool_calls ?? undefined;
  return own && content !== undefined ? [{ role: own, content: textOf(content) }] : [];
}

/** `role` is that of a message which names none. With it, plain text is a message too. */
export function messagesOf(body: string, role = ""): Message[] {
  try {
    const messages = messagesIn(JSON.parse(body), role);
    if (messages.length > 0) return messages;
  } catch {
    // It is plain text.
  }
  return role && body ? [{ role, content: body }] : [];
}

/** The conventions name the role in the event: gen_ai.user.message, or gen_ai.choice. */
export function roleOfEvent(name: string): string {
  if (name === "gen_ai.choice") return "assistant";
  return /^gen_ai\.(\w+)\.message$/.exec(name)?.[1] ?? "";
}
