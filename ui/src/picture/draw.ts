// Makes elements of a picture.

import { age, timestamp } from "../controls/format";
import { type Drawn, type Picture, today } from "./picture";
import { isAllowedAttribute, isAllowedTag, SHAPES } from "./vocabulary";

const SVG = "http://www.w3.org/2000/svg";

export function drawPicture({ content, day }: Picture): HTMLElement {
  const cover = Object.assign(document.createElement("div"), { className: "cover" });
  cover.append(draw(content));
  for (const time of cover.querySelectorAll<HTMLElement>("[data-since]")) {
    time.textContent = age(Date.now() - Number(time.dataset.since));
  }
  for (const time of day === today() ? [] : cover.querySelectorAll<HTMLElement>("[data-at]")) {
    time.textContent = timestamp(Number(time.dataset.at));
  }
  return cover;
}

function draw(drawn: Drawn): Element | string {
  if (typeof drawn === "string") return drawn;
  const [tag, attributes, children] = drawn;
  if (!isAllowedTag(tag)) return "";
  const element = SHAPES.has(tag) ? document.createElementNS(SVG, tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (isAllowedAttribute(name, value)) element.setAttribute(name, value);
  }
  // It is what makes a link look like one.
  if (tag === "a") element.setAttribute("href", "#");
  element.append(...children.map(draw));
  return element;
}
