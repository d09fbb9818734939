import type { JSX, SubmitEvent } from "react";
import { call } from "../backend";
import { Banner } from "../controls/Banner";
import { Logo } from "../controls/Logo";
import { useAttempt } from "../controls/useAttempt";

/** An app on a home screen cannot be opened with a link, so the link can be pasted. */
export function Pairing({ reason }: { reason?: string }): JSX.Element {
  const { busy, error, attempt } = useAttempt();
  function submit(event: SubmitEvent<HTMLFormElement>): void {
    event.preventDefault();
    const link = String(new FormData(event.currentTarget).get("link"));
    void attempt(() => call("pair", { link }));
  }
  const problem = error ?? reason;
  return (
    <main className="empty failure" data-testid="pairing">
      <Logo size={64} />
      <h1>Pair this browser</h1>
      <p>
        On your computer, open Tiller's Settings → Devices, or run <code>tiller web on</code>. Then scan the code, or
        paste the link here.
      </p>
      <form className="row pairing" onSubmit={submit}>
        <input
          className="input"
          name="link"
          aria-label="Pairing link"
          placeholder="Pairing link"
          autoComplete="off"
          required
        />
        <button type="submit" className="button primary" disabled={busy}>
          Pair
        </button>
      </form>
      {problem && <Banner level="warning" text={problem} />}
    </main>
  );
}
