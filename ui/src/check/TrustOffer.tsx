// Offers to trust a project's setup and check, for work that is about to need them.

import type { JSX } from "react";
import { call } from "../backend";
import { Banner } from "../controls/Banner";
import { visible } from "../controls/format";
import { usePolled } from "../controls/usePolled";

export function TrustOffer({ project, onTrust }: { project: string; onTrust?: () => void }): JSX.Element | null {
  const { value: file, refresh } = usePolled(() => call("project_file", { project }), project);
  if (file?.problem) return <Banner level="warning" text={file.problem} />;
  if (!file || file.trusted || !(file.setup || file.check)) return null;
  const trust = (): Promise<unknown> =>
    call("project_trust", { project, digest: file.digest }).then(onTrust).finally(refresh);
  return (
    <Banner level="warning" text="These commands in .tiller/project.json run only once you trust them.">
      {file.setup && <pre className="output">Setup: {visible(file.setup)}</pre>}
      {file.check && <pre className="output">Check: {visible(file.check)}</pre>}
      <div className="row">
        <button type="button" className="button" onClick={trust}>
          Trust them
        </button>
      </div>
    </Banner>
  );
}
