import type { JSX } from "react";
import logo from "../../../src-tauri/icons/icon.svg";

export function Logo({ size = 44 }: { size?: number }): JSX.Element {
  return <img src={logo} width={size} height={size} alt="" draggable={false} />;
}
