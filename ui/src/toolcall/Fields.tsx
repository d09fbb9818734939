import "./toolcall.css";
import { Fragment, type JSX } from "react";
import type { Field } from "../backend";
import { visible } from "../controls/format";

export function Fields({ fields }: { fields: Field[] }): JSX.Element {
  return (
    <dl className="fields output mono">
      {fields.map(({ name, value }, index) => (
        <Fragment key={index}>
          <dt>{visible(name)}</dt>
          <dd>{visible(value)}</dd>
        </Fragment>
      ))}
    </dl>
  );
}
