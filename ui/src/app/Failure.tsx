import { Component, type JSX, type ReactNode } from "react";
import { messageOf } from "../backend";
import { Banner } from "../controls/Banner";
import { Logo } from "../controls/Logo";

export function Failure({
  title,
  message,
  children,
}: {
  title: string;
  message: string;
  children?: ReactNode;
}): JSX.Element {
  return (
    <main className="empty failure">
      <Logo />
      <h1>{title}</h1>
      <Banner level="error" text={message} />
      {children}
    </main>
  );
}

/** A fault in drawing one thread leaves the rest of the window working. */
export class Boundary extends Component<{ children: ReactNode }, { message?: string }> {
  override state: { message?: string } = {};

  static getDerivedStateFromError(error: unknown): { message: string } {
    return { message: messageOf(error) };
  }

  override render(): ReactNode {
    if (this.state.message === undefined) return this.props.children;
    return (
      <Failure title="This thread could not be drawn" message={this.state.message}>
        <p>Nothing is lost, and its agent goes on working.</p>
        <button type="button" className="button" onClick={() => location.reload()}>
          Reload the window
        </button>
      </Failure>
    );
  }
}
