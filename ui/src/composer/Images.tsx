// Images in a message: attaching them, and showing them.

import { ImagePlus, X } from "lucide-react";
import { type ClipboardEvent, type JSX, useEffect, useRef, useState } from "react";
import { call, type Image } from "../backend";
import { IconButton } from "../controls/IconButton";
import { useThread, useView } from "../thread/context";

export const IMAGE_FILE = /\.(png|jpe?g|gif|webp)$/i;

async function attach(threadId: string, files: File[]): Promise<void> {
  for (const file of files) {
    const url = await new Promise<string>((resolve, reject) => {
      const reader = new FileReader();
      reader.onload = () => resolve(String(reader.result));
      reader.onerror = () => reject(reader.error);
      reader.readAsDataURL(file);
    });
    await call("image_attach", { threadId, name: file.name, data: url.slice(url.indexOf(",") + 1) });
  }
}

/** WebKitGTK's paste event carries no image, so after an empty one the native clipboard is read. */
export async function pasteImages(threadId: string, { clipboardData }: ClipboardEvent): Promise<void> {
  const files = [...clipboardData.files].filter((file) => file.type.startsWith("image/"));
  if (files.length > 0 || clipboardData.getData("text/plain")) return attach(threadId, files);
  const data = await call("clipboard_image", {});
  if (data) await call("image_attach", { threadId, name: "Pasted image", data });
}

export function AttachButton(): JSX.Element {
  const threadId = useThread().id;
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
        onChange={({ target }) => attach(threadId, [...(target.files ?? [])]).finally(() => (target.value = ""))}
      />
    </>
  );
}

export function DraftImages(): JSX.Element | null {
  const threadId = useThread().id;
  const images = useView((view) => view.state.images);
  const takesImages = useView((view) => view.session.agent.images !== false);
  if (images.length === 0) return null;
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
