// Checks what Tiller sent against the protocol's own JSON Schema.

import { readFileSync } from "node:fs";
import Ajv from "ajv/dist/2020.js";

const FOLDER = new URL("../../node_modules/@agentclientprotocol/sdk/schema/v1/", import.meta.url);
const ajv = new Ajv({ strict: false, validateFormats: false });
const schemas = {};
for (const file of ["schema.json", "schema.unstable.json"]) {
  schemas[file] = JSON.parse(readFileSync(new URL(file, FOLDER), "utf8"));
  ajv.addSchema(schemas[file], file);
}

const UNSTABLE = ["session/fork"];
/** An extension, and a method that has left the protocol but is the only way to pick one of Gemini's models. */
const IN_NO_SCHEMA = ["_session/steering", "session/set_model"];

function check(method, isResponse, value) {
  const file = UNSTABLE.includes(method) ? "schema.unstable.json" : "schema.json";
  const [name] =
    Object.entries(schemas[file].$defs).find(
      ([name, type]) => type["x-method"] === method && name.endsWith("Response") === isResponse,
    ) ?? [];
  if (!name) return IN_NO_SCHEMA.includes(method) ? [] : [`${method} is not in the schema`];
  const validate = ajv.getSchema(`${file}#/$defs/${name}`);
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
