// Above the composer: what this thread's MCP servers still need from the user. It holds up no message.

import "./mcp-answer.css";
import { KeyRound } from "lucide-react";
import { type JSX, useEffect, useState } from "react";
import { create } from "zustand";
import { call, type McpQuestion } from "../backend";
import { visible } from "../controls/format";
import { onDemand } from "../controls/onDemand";
import { whileWanted } from "../controls/whileWanted";
import { useView } from "../thread/context";
import { focusComposer } from "../thread/focus";
import { useAgents } from "../workspace/agents";

const McpAnswer = onDemand(async () => (await import("./McpAnswer")).McpAnswer);

/** Those that were put off, for as long as the page lasts. */
const usePutOff = create<{ keys: string[] }>(() => ({ keys: [] }));

type Asking = { questions: McpQuestion[]; hasKeychain: boolean };

async function read(model: string, project: string): Promise<Asking> {
  const questions = await call("mcp_questions", { model, project });
  return { questions, hasKeychain: questions.length === 0 || !(await call("settings_keychain_problem", {})) };
}

export function McpQuestions(): JSX.Element | null {
  const model = useView((view) => view.state.summary.model);
  const cwd = useView((view) => view.state.summary.cwd);
  return model ? <Questions key={`${model} ${cwd}`} model={model} cwd={cwd} /> : null;
}

function Questions({ model, cwd }: { model: string; cwd: string }): JSX.Element | null {
  // This is read anew whenever the settings, the trust or an answer has changed.
  const agents = useAgents((state) => state.list);
  const putOff = usePutOff((state) => state.keys);
  const [asking, setAsking] = useState<Asking>();
  useEffect(() => (agents ? whileWanted(read(model, cwd), setAsking) : undefined), [agents, model, cwd]);

  const keyOf = ({ ofProject, input }: McpQuestion): string => JSON.stringify([ofProject && cwd, input.id]);
  const open = asking?.questions.filter((question) => !putOff.includes(keyOf(question))) ?? [];
  const [question] = open;
  if (!asking || !question) return null;

  const { input, servers, ofProject } = question;
  const who = `${ofProject ? "This project’s" : "The"} MCP ${servers.length > 1 ? "servers" : "server"}`;
  const later = (): void => {
    usePutOff.setState({ keys: [...putOff, keyOf(question)] });
    focusComposer();
  };
  async function next(): Promise<void> {
    setAsking(await read(model, cwd));
    if (open.length === 1) focusComposer();
  }
  return (
    <section className="card mcp-question" aria-label="An MCP server needs an answer" data-testid="mcp-question">
      <div className="row">
        <KeyRound className="warn" />
        <strong className="clipped">
          {who} “{visible(servers.join("”, “"))}” {servers.length > 1 ? "need" : "needs"} an answer
        </strong>
        <span className="spacer" />
        {open.length > 1 && <span className="small muted">{open.length - 1} more</span>}
      </div>
      <McpAnswer
        key={keyOf(question)}
        input={input}
        project={ofProject ? cwd : undefined}
        hasKeychain={asking.hasKeychain}
        dismiss={{ label: "Not now", run: later }}
        onSaved={next}
      />
    </section>
  );
}
