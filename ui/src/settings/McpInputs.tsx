// The inputs of a server in Settings: asked for while they have no value, and after that changed or forgotten.

import { KeyRound } from "lucide-react";
import { type JSX, useState } from "react";
import { call, type McpInputListing } from "../backend";
import { McpAnswer, questionOf } from "./McpAnswer";
import { reload, useSettings } from "./store";

type Props = { inputs: McpInputListing[]; project?: string; isOn: boolean };

export function McpInputs({ inputs, ...rest }: Props): JSX.Element[] {
  return inputs.map((listing) => <InputRow key={listing.input.id} {...listing} {...rest} />);
}

function InputRow({ input, source, project, isOn }: McpInputListing & Omit<Props, "inputs">): JSX.Element {
  const hasKeychain = useSettings((settings) => !settings.keychainProblem);
  const [isChanging, setChanging] = useState(false);
  if (isChanging || (source === "missing" && isOn)) {
    return (
      <McpAnswer
        input={input}
        project={project}
        hasKeychain={hasKeychain}
        autoFocus={isChanging}
        dismiss={isChanging ? { label: "Cancel", run: () => setChanging(false) } : undefined}
        onSaved={() => reload().then(() => setChanging(false))}
      />
    );
  }
  const question = questionOf(input);
  const origin = {
    answer: "In the keychain",
    variable: `From the variable ${input.variable}`,
    default: "Uses its default",
    missing: "Not answered",
  }[source];
  return (
    <div className="row mcp-input" data-testid="mcp-input">
      <KeyRound className="muted" />
      <span className="clipped" title={question}>
        {question}
      </span>
      <span className="spacer small muted">{origin}</span>
      {hasKeychain && (
        <button type="button" className="quiet" aria-label={`Change ${question}`} onClick={() => setChanging(true)}>
          Change
        </button>
      )}
      {source === "answer" && (
        <button
          type="button"
          className="quiet"
          aria-label={`Forget ${question}`}
          onClick={() => call("mcp_forget_answer", { id: input.id, project }).finally(reload)}
        >
          Forget
        </button>
      )}
    </div>
  );
}
