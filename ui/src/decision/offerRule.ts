import { call, type Rule } from "../backend";
import { ask } from "../controls/Question";

const COVERS = { command: "commands that start with…", edit: "edits to…", read: "reading…" };
const WORDS = { allow: { verb: "allow", done: "allowed" }, deny: { verb: "reject", done: "rejected" } };

/** Lets the user adjust a suggested rule, adds it, and then answers the question that `model` asked. */
export async function offerRule(rule: Rule, model: string | null, answer: () => Promise<unknown>): Promise<void> {
  const { verb, done } = WORDS[rule.effect];
  const body = [
    `This request is ${done} now, and so is any waiting one that the rule covers.`,
    "The rule answers whichever agent asks, until you remove it in Settings.",
    rule.effect === "deny" && rule.kind === "read" && (await readReachOf(model)),
  ];
  ask({
    title: `Always ${verb} ${COVERS[rule.kind]}`,
    body: body.filter(Boolean).join(" "),
    field: { label: "Rule", value: rule.pattern },
    checkbox: "In every project",
    action: `Add rule and ${verb}`,
    async run({ text, checked }) {
      await call("rule_add", { rule: { ...rule, pattern: text, project: checked ? null : rule.project } });
      await answer();
    },
  });
}

async function readReachOf(model: string | null): Promise<string | undefined> {
  const external = model?.startsWith("acp:") ? model : null;
  const agent = (await call("rules_read_reach", {})).find((each) => each.model === external);
  return agent && `${agent.title}: ${agent.detail}`;
}
