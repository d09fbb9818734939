import { useView } from "../thread/context";

/** Whether the agent would take this text during a turn. It recognises a slash command only in a prompt. */
export function useCanSteer(text: string): boolean {
  const [word] = text.split(/\s/, 1);
  return useView(({ session }) => session.agent.steers && !session.commands.some(({ name }) => word === `/${name}`));
}
