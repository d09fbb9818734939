// Images in a message: attaching them, and showing them.

import { ImagePlus, LoaderCircle, X } from "lucide-react";
import { type ClipboardEvent, type JSX, useEffect, useRef, useState } from "react";
import { useStore } from "zustand";
import { call, type Image } from "../backend";
import { IN_BROWSER } from "../backend/platform";
import { IconButton } from "../controls/IconButton";
import { inform, report } from "../controls/toasts";
import { useThread, useView } from "../thread/context";
import type { OpenThread } from "../thread/OpenThread";

export const IMAGE_FILE = /\.(png|jpe?g|gif|webp)$/i;

export const ONLY_IMAGES = "Only images can be dropped here. Type @ to mention a file of the project.";

/** Each goes by itself, so that one that is refused holds up no other. */
async function attach({ id: threadId, draft }: OpenThread, files: File[]): Promise<void> {
  const attachOne = async (file: File): Promise<null> =>
    call("image_attach", { threadId, name: file.name, data: await base64Of(file) });
  await Promise.all(files.map((file) => draft.attach(() => attachOne(file)).catch(report)));
}

async function base64Of(file: File): Promise<string> {
  const url = await new Promise<string>((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result));
    reader.onerror = () => reject(new Error(`${file.name} could not be read.`));
    reader.readAsDataURL(file);
  });
  return url.slice(url.indexOf(",") + 1);
}

export function attachPaths({ id: threadId, draft }: OpenThread, paths: string[]): void {
  for (const path of paths) void draft.attach(() => call("image_attach_file", { threadId, path }));
}

/** A browser would leave the page for a dropped file. Returns the function that stops listening. */
export function takeDroppedFiles(thread: OpenThread): () => void {
  const listening = new AbortController();
  const take = (event: DragEvent): void => {
    if (!IN_BROWSER || !event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    const files = event.type === "drop" ? [...event.dataTransfer.files] : [];
    const images = files.filter((file) => file.type.startsWith("image/"));
    if (images.length < files.length) inform(ONLY_IMAGES);
    void attach(thread, images);
  };
  for (const name of ["dragover", "drop"] as const) addEventListener(name, take, { signal: listening.signal });
  return () => listening.abort();
}

/** WebKitGTK's paste event carries no image, so after an empty one the native clipboard is read. */
export async function pasteImages(thread: OpenThread, { clipboardData }: ClipboardEvent): Promise<void> {
  const files = [...clipboardData.files].filter((file) => file.type.startsWith("image/"));
  if (files.length > 0 || clipboardData.getData("text/plain")) return attach(thread, files);
  await thread.draft.attach(async () => {
    const data = await call("clipboard_image", {});
    if (data) await call("image_attach", { threadId: thread.id, name: "Pasted image", data });
  });
}

export function AttachButton(): JSX.Element {
  const thread = useThread();
  const takesImages = useView((view) => view.session.agent.images !== false);
  const picker = useRef<HTMLInputElement>(null);
  return (
    <>
      <IconButton
        icon={ImagePlus}
        label={takesImages ? "Attach an image" : "This agent takes no images"}
        disabled={!takesImages}
        onClick={() => picker.current?.click()}
      />
      <input
        ref={picker}
        type="file"
        accept="image/png,image/jpeg,image/gif,image/webp"
        multiple
        hidden
        onChange={({ target }) => {
          void attach(thread, [...(target.files ?? [])]);
          target.value = "";
        }}
      />
    </>
  );
}

export function DraftImages(): JSX.Element | null {
  const { id: threadId, draft } = useThread();
  const isAttaching = useStore(draft.store, (state) => state.attaching.length > 0);
  const images = useView((view) => view.state.images);
  const takesImages = useView((view) => view.session.agent.images !== false);
  if (images.length === 0 && !isAttaching) return null;
  return (
    <div className="row wrap draft-images">
      {images.map((image) => (
        <div key={image.id}>
          <Thumbnail image={image} />
          <IconButton
            icon={X}
            label={`Remove ${image.name}`}
            onClick={() => call("image_remove", { threadId, imageId: image.id })}
          />
        </div>
      ))}
      {isAttaching && (
        <div className="thumbnail attaching">
          <LoaderCircle className="spin" role="img" aria-label="Attaching" />
        </div>
      )}
      {!takesImages && <p className="warn small">This agent takes no images, so they will be left out.</p>}
    </div>
  );
}

export function Thumbnail({ image: { id, name } }: { image: Image }): JSX.Element {
  const threadId = useThread().id;
  const [source, setSource] = useState<string>();
  useEffect(() => {
    void call("image_read", { threadId, imageId: id }).then((block) => {
      if (block.type === "image") setSource(`data:${block.mimeType};base64,${block.data}`);
    });
  }, [threadId, id]);
  return <img className="thumbnail" src={source} alt={name} title={name} />;
}
