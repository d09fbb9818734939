import { ChevronRight } from "lucide-react";
import type { JSX } from "react";
import type { Notice } from "../backend";
import { Banner } from "../controls/Banner";
import { visibleOutput } from "../controls/format";
import { useUnfolded } from "./useUnfolded";

export function NoticeRow({ id, notice }: { id: number; notice: Notice }): JSX.Element {
  const [unfolded, toggle] = useUnfolded(id, notice.level === "error");
  return (
    <Banner level={notice.level} text={notice.text}>
      {notice.detail && (
        <button type="button" className="disclosure" aria-expanded={unfolded} onClick={toggle}>
          <ChevronRight className="chevron" /> Details
        </button>
      )}
      {notice.detail && unfolded && <pre className="output">{visibleOutput(notice.detail)}</pre>}
    </Banner>
  );
}
