// A phone has room for the list of threads or for one thread, not for both.

import { create } from "zustand";
import { IN_BROWSER } from "../backend/platform";

const narrow = IN_BROWSER ? window.matchMedia?.("(max-width: 640px)") : undefined;

export const usePhone = create(() => ({ isPhone: narrow?.matches ?? false, showsList: false }));

narrow?.addEventListener("change", ({ matches }) => usePhone.setState({ isPhone: matches }));
