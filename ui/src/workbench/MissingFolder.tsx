import type { JSX } from "react";
import { Banner } from "../controls/Banner";
import { useView } from "../thread/context";
import { locateProject } from "../workspace/commands";
import { useProject } from "../workspace/projects";

export function MissingFolder(): JSX.Element | null {
  const project = useProject(useView((view) => view.state.summary.project));
  if (!project?.missing) return null;
  return (
    <Banner
      level="warning"
      text={`The folder ${project.path} is gone. If it has moved, show Tiller where, and its threads follow.`}
    >
      <div className="row">
        <button type="button" className="button" onClick={() => locateProject(project)}>
          Locate the folder…
        </button>
      </div>
    </Banner>
  );
}
