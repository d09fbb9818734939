import { createHash } from "node:crypto";

/** A repeatable source of whole numbers below the one it is given. */
export function seeded(seed) {
  let count = 0;
  return (below) => createHash("sha256").update(`${seed}/${count++}`).digest().readUInt32BE() % below;
}
