// How the link to the service stands.

import { create } from "zustand";
import type { Connection } from "../backend";

export const useConnection = create<{ connection: Connection }>(() => ({
  connection: { status: "connected", notices: [] },
}));

export function isConnected(): boolean {
  return useConnection.getState().connection.status === "connected";
}
