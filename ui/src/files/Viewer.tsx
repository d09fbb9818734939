// One file: its text, its picture, or its Markdown as it reads.

import { Copy, Search, SquareArrowOutUpRight } from "lucide-react";
import { type JSX, useEffect, useState } from "react";
import type { ViewedFile } from "../backend";
import { IS_LOCAL } from "../backend/platform";
import { useAction } from "../controls/actions";
import { Banner } from "../controls/Banner";
import { visible } from "../controls/format";
import { IconButton } from "../controls/IconButton";
import { Path } from "../controls/Path";
import { copyPath, openPath } from "../workspace/editor";
import type { FilePlace } from "../workspace/requests";
import { Document } from "./Document";
import { Lines } from "./Lines";

const MARKDOWN = /\.(md|markdown|mdx)$/i;
const DRAWING = /\.svg$/i;

/** `place` is the request that this file answers. */
export function Viewer({ file, place }: { file: ViewedFile; place: FilePlace | undefined }): JSX.Element {
  const { path, wholePath, content } = file;
  const text = content?.type === "text" ? content.text : undefined;
  const hasPreview = text !== undefined && (MARKDOWN.test(path) || DRAWING.test(path));
  const [wantsSource, setWantsSource] = useState(!!place?.line);
  const [showsBlame, setShowsBlame] = useState(false);
  const [isFinding, setFinding] = useState(false);
  const [line, setLine] = useState<number>();
  useEffect(() => void (place?.line && setWantsSource(true)), [place]);
  const isPreview = hasPreview && !wantsSource && !showsBlame && !isFinding;
  const toggleBlame = (): void => setShowsBlame(!showsBlame);
  const isText = text !== undefined;
  useAction({ id: "file.blame", title: "Show or hide who wrote each line" }, isText ? toggleBlame : undefined);
  useAction({ id: "file.find", title: "Find in the file" }, isText ? () => setFinding(true) : undefined);

  function togglePreview(): void {
    setWantsSource(isPreview);
    setShowsBlame(false);
    setFinding(false);
  }

  return (
    <>
      <div className="row viewer-bar">
        <Path path={path} />
        <span className="spacer" />
        {hasPreview && (
          <button type="button" className="quiet" aria-pressed={isPreview} onClick={togglePreview}>
            Preview
          </button>
        )}
        {isText && (
          <button type="button" className="quiet" aria-pressed={showsBlame} onClick={toggleBlame}>
            Blame
          </button>
        )}
        {isText && (
          <IconButton icon={Search} label="Find in the file" shortcut="Mod+F" onClick={() => setFinding(true)} />
        )}
        <IconButton icon={Copy} label="Copy the file's path" onClick={() => copyPath(wholePath)} />
        {IS_LOCAL && (
          <IconButton
            icon={SquareArrowOutUpRight}
            label="Open in the editor"
            onClick={() => openPath(wholePath, line)}
          />
        )}
      </div>
      {content?.type === "other" && <Banner level="info" text={`This file cannot be shown. ${content.why}`} />}
      {content?.type === "image" && <Picture path={path} source={`data:${content.mimeType};base64,${content.data}`} />}
      {/* As an image, a drawing runs no script and loads nothing. */}
      {isText && isPreview && DRAWING.test(path) && (
        <Picture path={path} source={`data:image/svg+xml,${encodeURIComponent(text)}`} />
      )}
      {isText && isPreview && MARKDOWN.test(path) && (
        <Document path={path} text={text} place={place} onFind={() => setFinding(true)} />
      )}
      {isText && !isPreview && (
        <Lines
          file={file}
          text={text}
          place={place}
          showsBlame={showsBlame}
          isFinding={isFinding}
          onFinding={setFinding}
          onLine={setLine}
        />
      )}
    </>
  );
}

function Picture({ path, source }: { path: string; source: string }): JSX.Element {
  return (
    <div className="picture">
      <img src={source} alt={visible(path)} />
    </div>
  );
}
