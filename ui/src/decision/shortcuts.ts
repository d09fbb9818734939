export const ALLOW = "Alt+Y";
export const REJECT = "Alt+N";
export const NEXT = "Alt+PageDown";
export const PREVIOUS = "Alt+PageUp";
export const TO_END = "Alt+End";
