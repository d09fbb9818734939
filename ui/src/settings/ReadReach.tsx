// Most agents read files without asking, so a rule that denies reading holds further for some than for others.

import { Fragment, type JSX, useEffect, useState } from "react";
import { type AgentReadReach, call } from "../backend";
import { visible } from "../controls/format";

const REACHES = {
  full: { text: "Holds", tone: "good" },
  partial: { text: "Holds in part", tone: "warn" },
  none: { text: "Does not hold", tone: "bad" },
  unknown: { text: "Not known", tone: "muted" },
};

export function ReadReach(): JSX.Element {
  const [agents, setAgents] = useState<AgentReadReach[]>([]);
  useEffect(() => void call("rules_read_reach", {}).then(setAgents), []);
  return (
    <section className="read-reach" aria-labelledby="read-reach" data-testid="read-reach">
      <h4 id="read-reach">For which agents a rule that denies reading holds</h4>
      <dl>
        {agents.map(({ model, title, reach, detail }) => (
          <Fragment key={model}>
            <dt>{visible(title)}</dt>
            <dd className={REACHES[reach].tone}>{REACHES[reach].text}</dd>
            <dd className="muted">{detail}</dd>
          </Fragment>
        ))}
      </dl>
    </section>
  );
}
