// Content other than the text of a message: a tool's output, and images, sounds, links and resources.

import "./toolcall.css";
import { FileText, Link } from "lucide-react";
import type { JSX } from "react";
import type { Block } from "../backend";
import { visible, visibleOutput } from "../controls/format";
import { openLink } from "../markdown/links";
import { useDetail } from "./useDetail";

export function Media({ id, name }: { id: number; name: string }): JSX.Element {
  const detail = useDetail(id, 1, true);
  return detail ? <Blocks blocks={detail.output} /> : <p className="step">{name}</p>;
}

export function Blocks({ blocks }: { blocks: Block[] }): JSX.Element {
  return (
    <div className="content-blocks">
      {blocks.map((block, index) => (
        <Content key={index} block={block} />
      ))}
    </div>
  );
}

function Content({ block }: { block: Block }): JSX.Element {
  switch (block.type) {
    case "text":
      // Agents often fence a tool's output.
      return <pre className="output">{visibleOutput(block.text.replace(/^(`{3,})\w*\n(.*?)\n?\1\s*$/s, "$2"))}</pre>;
    case "image":
      return <img src={`data:${block.mimeType};base64,${block.data}`} alt="Attached" />;
    case "audio":
      // biome-ignore lint/a11y/useMediaCaption: the protocol carries no captions
      return <audio controls src={`data:${block.mimeType};base64,${block.data}`} />;
    case "link":
      return (
        <button type="button" className="button" title={block.uri} onClick={() => openLink(block.uri)}>
          <Link /> {visible(block.name)}
        </button>
      );
    case "resource":
      return (
        <div className="card">
          <div className="step">
            <FileText /> <span className="clipped">{visible(block.uri)}</span>
          </div>
          <pre className="output">{visibleOutput(block.text ?? "This resource is not text.")}</pre>
        </div>
      );
  }
}
