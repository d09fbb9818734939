import { call, type Rule } from "../backend";
import { ask } from "../controls/Question";

const COVERS = { command: "commands that start with…", edit: "edits to…", read: "reading…" };
const WORDS = { allow: { verb: "allow", done: "allowed" }, deny: { verb: "reject", done: "rejected" } };

/** Lets the user adjust a suggested rule, adds it, and then answers the question that it came from. */
export function offerRule(rule: Rule, answer: () => Promise<unknown>): void {
  const { verb, done } = WORDS[rule.effect];
  ask({
    title: `Always ${verb} ${COVERS[rule.kind]}`,
    body: `This request is ${done} now. The rule holds for every agent, until you remove it in Settings.`,
    field: { label: "Rule", value: rule.pattern },
    checkbox: "In every project",
    action: `Add rule and ${verb}`,
    async run({ text, checked }) {
      await call("rule_add", { rule: { ...rule, pattern: text, project: checked ? null : rule.project } });
      await answer();
    },
  });
}
