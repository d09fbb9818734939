// The changed files by folder, in the order of the review.

import type { ChangedFile } from "../backend";

export type TreeRow = { path: string; name: string; depth: number; file?: ChangedFile };

type Node = { path: string; file?: ChangedFile; children: Map<string, Node> };

/** A folder that holds nothing but one folder shares its row with it. */
export function treeOf(files: ChangedFile[], closed: ReadonlySet<string>): TreeRow[] {
  const root: Node = { path: "", children: new Map() };
  for (const file of files) {
    let parent = root;
    // A folder's name keeps its slash, since a deleted file and a new folder can have the same name.
    for (const name of file.path.split(/(?<=\/)/)) {
      const node = parent.children.get(name) ?? { path: parent.path + name, children: new Map() };
      parent.children.set(name, node);
      parent = node;
    }
    parent.file = file;
  }

  function rowsIn(parent: Node, depth: number): TreeRow[] {
    return [...parent.children.values()].flatMap((child) => {
      const node = throughOnlyFolders(child);
      const row = { path: node.path, name: node.path.slice(parent.path.length), depth, file: node.file };
      return closed.has(node.path) ? [row] : [row, ...rowsIn(node, depth + 1)];
    });
  }
  return rowsIn(root, 0);
}

function throughOnlyFolders(node: Node): Node {
  const [only] = node.children.values();
  return only && node.children.size === 1 && !only.file ? throughOnlyFolders(only) : node;
}
