// All that a picture may hold. It is checked when it is taken and again when it is drawn, and is never parsed as HTML.

export const SHAPES: Set<string> = new Set("svg circle ellipse g line path polygon polyline rect".split(" "));

const ELEMENTS = new Set(
  `a aside blockquote br button code dd del div dl dt em footer h1 h2 h3 h4 h5 h6 header hr i img ins kbd li mark ol p pre
  s section small span strong table tbody td textarea th thead time tr ul`.split(/\s+/),
);

const ATTRIBUTE =
  /^(class|style|disabled|placeholder|rows|start|aria-(current|expanded|pressed)|data-(?!testid|thread-id|entry-id)[a-z-]+|viewBox|d|points|width|height|[cr]?[xy][12]?|r|fill|stroke[a-z-]*|visibility)$/;

export function isAllowedTag(tag: string): boolean {
  return ELEMENTS.has(tag) || SHAPES.has(tag);
}

/** Nothing may load from an address, but for the app's own icon. */
export function isAllowedAttribute(name: string, value: string): boolean {
  if (name === "src") return /^\/assets\/[\w-]+\.(svg|png)$/.test(value);
  return ATTRIBUTE.test(name) && !(/^(style|fill|stroke)$/.test(name) && /url|image-set|\\/i.test(value));
}
