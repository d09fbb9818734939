// What the agent offers for its session, and what the user should know of it while they write.

import { ChevronDown, Cloud, Cpu, ShieldAlert, ShieldCheck, ShieldQuestionMark, SlidersHorizontal } from "lucide-react";
import { Fragment, type JSX } from "react";
import type { OptionValue, SessionOption } from "../backend";
import { visible } from "../controls/format";
import { IconButton } from "../controls/IconButton";
import { Menu, MenuChoice, MenuLabel } from "../controls/Menu";
import { useView } from "../thread/context";
import { AskAgain } from "./AskAgain";
import { AgentActions, OptionActions, RememberItem, usePreparedAgent, useSetOption } from "./options";

/** These get a dropdown each; the rest share one. */
const PROMINENT = ["mode", "model"];

export function SessionOptions(): JSX.Element {
  const options = useView((view) => view.session.options);
  const allowsAllEdits = useView((view) => view.state.allowsAllEdits);
  usePreparedAgent();
  const prominent = options.filter((option) => PROMINENT.includes(option.category ?? "") && option.choices.length > 0);
  const others = options.filter((option) => !prominent.includes(option));
  return (
    <>
      <AgentActions />
      {options.map((option) => (
        <OptionActions key={option.id} option={option} />
      ))}
      {prominent.map((option) => {
        const chosen = option.choices.find((choice) => choice.value === option.value)?.name ?? String(option.value);
        // An agent that was told "always" may go on reporting the mode in which it asks.
        const name = allowsAllEdits && option.category === "mode" ? `${chosen}, edits allowed` : chosen;
        const trigger = (
          <button
            type="button"
            className={`quiet for-${option.category}`}
            title={visible(`${option.name}: ${name}`)}
            data-testid={`option-${option.category}`}
          >
            {option.category === "model" && <Cpu className="stand-in" />}
            <span className="clipped">{visible(name)}</span> <ChevronDown />
          </button>
        );
        return (
          <Menu key={option.id} trigger={trigger} thenFocus="composer">
            <Choices option={option} />
          </Menu>
        );
      })}
      {others.length > 0 && (
        <Menu
          trigger={<IconButton icon={SlidersHorizontal} label="More options" data-testid="more-options" />}
          thenFocus="composer"
        >
          {others.map((option) => (
            <Choices key={option.id} option={option} />
          ))}
        </Menu>
      )}
    </>
  );
}

function Choices({ option }: { option: SessionOption }): JSX.Element {
  const setOption = useSetOption();
  const set = (value: OptionValue): Promise<void> => setOption(option, value);
  if (typeof option.value === "boolean") {
    const { name, description, value } = option;
    return (
      <MenuChoice role="menuitemcheckbox" name={name} note={description} checked={value} onSelect={() => set(!value)} />
    );
  }
  return (
    <>
      <MenuLabel>{option.name}</MenuLabel>
      {option.choices.map(({ value, name, description, group }, index) => (
        <Fragment key={value}>
          {group && group !== option.choices[index - 1]?.group && <MenuLabel>{group}</MenuLabel>}
          <MenuChoice
            name={name}
            note={description}
            data-value={value}
            checked={value === option.value}
            onSelect={() => set(value)}
          />
        </Fragment>
      ))}
      <RememberItem option={option} />
    </>
  );
}

const APPROVAL = {
  asks: { Icon: ShieldCheck, text: "Edits wait for you", title: "No edit is written until you allow it." },
  direct: {
    Icon: ShieldAlert,
    text: "Edits go through",
    title: "The agent edits without asking. Review its changes afterwards.",
  },
  remote: {
    Icon: Cloud,
    text: "Works remotely, does not ask",
    title: "It edits and runs commands on a clone of what you have pushed, and goes on while Tiller is closed.",
  },
  unknown: {
    Icon: ShieldQuestionMark,
    text: "Approval unknown",
    title: "Tiller does not know whether this agent, in this mode, asks before it edits.",
  },
};

export function EditApproval(): JSX.Element {
  const edits = useView((view) => view.state.edits);
  const note = useView((view) => view.state.editsNote);
  const allowsAllEdits = useView((view) => view.state.allowsAllEdits);
  const worksRemotely = useView((view) => view.session.agent.worksRemotely);
  const { Icon, text, title } = note
    ? { ...APPROVAL.direct, text: "Has edited unasked", title: note }
    : APPROVAL[worksRemotely ? "remote" : edits];
  return (
    <>
      <span
        className={note ? "indicator warn" : "indicator"}
        title={visible(`${text}. ${title}`)}
        data-testid="edit-approval"
        data-edits={edits}
        data-remote={worksRemotely}
      >
        <Icon /> <span className="clipped">{text}</span>
        {note && <span className="unseen">{visible(note)}</span>}
      </span>
      {allowsAllEdits && <AskAgain />}
    </>
  );
}
