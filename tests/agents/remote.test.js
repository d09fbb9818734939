import { expect, test } from "vitest";
import { addRemote, connected, serve, Wire } from "../remote/network.js";
import { Core } from "../support/core.js";
import { Sandbox } from "../support/sandbox.js";
import { install, modelOf } from "./recipes.js";

// Over HTTP the process of the lost link lingers, and Vibe refuses a session that another process has open.
// fast-agent asks nothing on another machine.
test.each([
  ["claude", "ws"],
  ["claude", "http"],
  ["opencode", "ws"],
  ["opencode", "http"],
  ["opencode2", "ws"],
  ["vibe", "ws"],
])("%s behind tiller serve, over %s, asks before an edit and recalls after a reconnect", async (id, scheme) => {
  const box = await install(new Sandbox(), id);
  const notes = `${box.out}/notes.txt`;
  const { port } = await serve(box.write(notes, "one\ntwo\n"), { id: modelOf(id).replace("acp:", "") });
  const wire = await Wire.to(box, port);
  const thread = await new Core(addRemote(box, `${scheme}://127.0.0.1:${wire.port}`)).newThread("acp:far");
  expect(await thread.say("remember plum")).toContain("Noted.");

  await thread.send(`edit ${notes} two TWO`);
  expect(await thread.decision()).toMatchObject({ subject: "edit" });
  expect(box.read(notes)).toBe("one\ntwo\n");
  await thread.decide("allow_once");
  await thread.ended();
  expect(box.read(notes)).toBe("one\nTWO\n");

  wire.cut();
  await connected(thread, "reconnecting");
  wire.mend();
  await connected(thread);
  expect(await thread.say("recall")).toContain("You told me: plum");
  expect(await thread.texts("notice")).toEqual([]);
});
