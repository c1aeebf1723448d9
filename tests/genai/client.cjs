// The calls that record.py answers, under OpenTelemetry's OpenAI instrumentation for Node.js.
const { NodeSDK, api } = require("@opentelemetry/sdk-node");
const { OpenAIInstrumentation } = require("@opentelemetry/instrumentation-openai");

const sdk = new NodeSDK({ instrumentations: [new OpenAIInstrumentation()] });
sdk.start();
const { OpenAI } = require("openai");
const client = new OpenAI({ maxRetries: 0 });

const ask = (messages, options) =>
  client.chat.completions.create({ model: "gpt-4.1", messages, ...options });
const user = (content) => ({ role: "user", content });

async function stream(text, options) {
  for await (const chunk of await ask([user(text)], { stream: true, ...options })) void chunk;
}

async function main() {
  await api.trace.getTracer("shop").startActiveSpan("forecast", async (span) => {
    const opening = [
      { role: "system", content: "Be brief." },
      user("What is the weather in Oslo?"),
    ];
    const reply = (await ask(opening)).choices[0].message;
    const id = reply.tool_calls[0].id;
    await ask([...opening, reply, { role: "tool", tool_call_id: id, content: "4 degrees, rain" }]);
    span.end();
  });
  await stream("Name a colour.", { stream_options: { include_usage: true } });
  await stream("Name a fruit.");
  await ask([user("Fail.")]).catch(() => {});
  await sdk.shutdown();
}

main();
