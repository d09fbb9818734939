// Where the window offers to trust a project's setup.

import { create } from "zustand";
import { call, type ProjectFile } from "../backend";

/** `revision` grows when a setup may have started or ended. */
export const useSetupOffers = create<{ offeredIn: string[]; revision: number }>(() => ({ offeredIn: [], revision: 0 }));

export function followSetup(): void {
  useSetupOffers.setState(({ revision }) => ({ revision: revision + 1 }));
}

export function needsUser({ problem, setup, trusted }: ProjectFile): boolean {
  return problem !== null || (setup !== null && !trusted);
}

/** The offer shows only while the project's file needs the user. */
export function offerSetup(threadId: string, isOffered: boolean): void {
  useSetupOffers.setState(({ offeredIn }) => ({
    offeredIn: isOffered ? [...offeredIn, threadId] : offeredIn.filter((id) => id !== threadId),
  }));
  followSetup();
}

export async function runSetup(threadId: string): Promise<void> {
  const { file } = await call("setup_status", { threadId });
  if (!needsUser(file)) await call("setup_run", { threadId });
  offerSetup(threadId, needsUser(file));
}
