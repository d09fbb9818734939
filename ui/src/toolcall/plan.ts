import type { EntryDetail, Tool } from "../backend";

/** The plan that an agent hands in when it asks to leave its planning mode, and what else the call holds. */
export function splitPlan(tool: Tool, detail: EntryDetail): { plan?: string; rest: EntryDetail } {
  if (tool.toolKind !== "switch_mode") return { rest: detail };
  const { input, output } = detail;
  const plan = input.find(({ name }) => name === "plan")?.value ?? output.find((block) => block.type === "text")?.text;
  const rest = {
    ...detail,
    input: input.filter(({ value }) => value !== plan),
    // Agents send the plan as the call's content too.
    output: output.filter((block) => block.type !== "text" || block.text.trim() !== plan?.trim()),
  };
  return { plan, rest };
}
