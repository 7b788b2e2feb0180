// Students' notebooks are in frames. Chromium loads every frame from a folder at once, even one
// that is marked as lazy, which for a class takes many seconds.

import { element } from "../../../_tools/element.js";

/** Put an empty box in the place of each frame, until that place comes into view. */
export function loadFramesWhenSeen() {
  const frames = new Map();
  const observer = new IntersectionObserver((changes) => {
    for (const { target } of changes.filter((change) => change.isIntersecting)) {
      observer.unobserve(target);
      target.replaceWith(frames.get(target));
    }
  });
  for (const template of document.querySelectorAll("template")) {
    for (const frame of template.content.querySelectorAll("iframe")) {
      const box = element("div", { className: frame.className });
      frame.replaceWith(box);
      frames.set(box, frame);
      observer.observe(box);
    }
  }
}
