// Checks what Tiller sent against the protocol's own JSON Schema.

import { readFileSync } from "node:fs";
import Ajv from "ajv/dist/2020.js";

const path = new URL("../../node_modules/@agentclientprotocol/sdk/schema/v1/schema.json", import.meta.url);
const schema = JSON.parse(readFileSync(path, "utf8"));
const ajv = new Ajv({ strict: false, validateFormats: false }).addSchema(schema, "acp");

/** This method is no longer in the protocol, but is the only way to pick one of Gemini's models. */
const RETIRED = ["session/set_model"];

function check(method, isResponse, value) {
  const [name] =
    Object.entries(schema.$defs).find(
      ([name, type]) => type["x-method"] === method && name.endsWith("Response") === isResponse,
    ) ?? [];
  if (!name) return RETIRED.includes(method) ? [] : [`${method} is not in the schema`];
  const validate = ajv.getSchema(`acp#/$defs/${name}`);
  return validate(value) ? [] : [`${name}: ${ajv.errorsText(validate.errors)} in ${JSON.stringify(value)}`];
}

/** `frames` is a mock agent's log. */
export function violations(frames) {
  const open = new Map();
  return frames.flatMap(({ pid, from, message }) => {
    const key = `${pid}/${JSON.stringify(message.id)}`;
    if (from === "agent") {
      if (message.method) open.set(key, message.method);
      return [];
    }
    if (message.method) return check(message.method, false, message.params);
    const method = open.get(key);
    if (!open.delete(key)) return [`an answer that nothing waits for: ${JSON.stringify(message)}`];
    return message.error ? [] : check(method, true, message.result);
  });
}
