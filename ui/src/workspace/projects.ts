import { create } from "zustand";
import { call, type Project } from "../backend";
import { baseName } from "../controls/format";
import { useLayout } from "../preferences/layout";

export const useProjects = create<{ projects: Project[] }>(() => ({ projects: [] }));

/** A new project comes first, and the others keep their places. */
export function setProjects(listed: Project[]): void {
  const { projectOrder } = useLayout.getState();
  const projects = listed
    .map((project) => ({ ...project, name: distinctName(project, listed) }))
    .sort((a, b) => projectOrder.indexOf(a.path) - projectOrder.indexOf(b.path));
  useProjects.setState({ projects });
  const paths = projects.map((project) => project.path);
  if (paths.join("\0") !== projectOrder.join("\0")) useLayout.setState({ projectOrder: paths });
}

/** As much of the end of its path as no other project's has. */
function distinctName({ path, name }: Project, all: Project[]): string {
  const namesakes = all.filter((other) => other.name === name && other.path !== path);
  const end = (path: string, folders: number): string => path.split(/[\\/]/).slice(-folders).join("/");
  let folders = 1;
  while (folders < path.length && namesakes.some((other) => end(other.path, folders) === end(path, folders))) folders++;
  return folders === 1 ? name : end(path, folders);
}

export async function refreshProjects(): Promise<void> {
  setProjects(await call("projects_list", {}));
}

export function useProject(path: string | undefined): Project | undefined {
  return useProjects(({ projects }) => projects.find((project) => project.path === path));
}

export function projectName(path: string): string {
  return useProjects.getState().projects.find((project) => project.path === path)?.name ?? baseName(path);
}
