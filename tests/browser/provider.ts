/** A local stand-in for Anthropic's Messages API. */
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

export interface Provider {
  url: string;
  /** The JSON in each request's message. */
  asked: unknown[];
  /** What the model says next. Undefined refuses the key. */
  says?: object;
  close: () => Promise<unknown>;
}

export async function startProvider(): Promise<Provider> {
  const server = createServer((request, response) => {
    void text(request).then((body) => {
      const { messages } = JSON.parse(body) as { messages: [{ content: string }] };
      provider.asked.push(JSON.parse(messages[0].content));
      const answer = provider.says
        ? { content: [{ type: "text", text: JSON.stringify(provider.says) }] }
        : { error: { type: "authentication_error", message: "invalid x-api-key" } };
      response.writeHead(provider.says ? 200 : 401, { Connection: "close" });
      response.end(JSON.stringify(answer));
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const provider: Provider = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    asked: [],
    close: () => new Promise((resolve) => server.close(resolve)),
  };
  return provider;
}
