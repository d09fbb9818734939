import { create } from "zustand";
import { call, type Project } from "../backend";

export const useProjects = create<{ projects: Project[] }>(() => ({ projects: [] }));

export async function refreshProjects(): Promise<void> {
  const projects = await call("projects_list", {});
  // Projects keep their order while the window is open.
  const known = useProjects.getState().projects.map((project) => project.path);
  useProjects.setState({ projects: projects.sort((a, b) => known.indexOf(a.path) - known.indexOf(b.path)) });
}

export function useProject(path: string | undefined): Project | undefined {
  return useProjects(({ projects }) => projects.find((project) => project.path === path));
}
