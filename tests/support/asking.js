// A mock agent that asks, for the tests of who may answer.

export const ASKING = {
  turns: {
    edit: async ({ write, ws, say }) => say((await write(`${ws}/a.txt`, "new\n")).error ? "Left it." : "Wrote it."),
    run: async ({ ask, say }) => say(await ask({ kind: "execute", title: "make", rawInput: { command: "make all" } })),
    wait: async ({ say, signal, cancelled }) => {
      say("first ");
      return Promise.race([cancelled(), signal("go").then(() => say("second"))]);
    },
  },
};

export const RUN = ["run", "--model", "acp:mock"];

/** Returns the thread's id. */
export async function detach(box, ...args) {
  const { status, stdout, stderr } = await box.tiller([...RUN, "--detach", ...args]);
  if (status !== 0) throw new Error(stderr);
  return stdout.trim();
}
