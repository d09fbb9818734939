export const ALLOW = "Alt+Y";
export const REJECT = "Alt+N";
