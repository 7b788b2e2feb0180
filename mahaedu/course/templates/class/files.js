// The field in which a student attaches files. It is saved apart from the question's text, so that
// a long report is not saved again at each keystroke.

import { element } from "../../../_tools/element.js";
import { data } from "./opening.js";

// In the answers file they grow by a third, and the other answers need room too.
const MAX_BYTES = 0.6 * data.maxFile;
const MAX_FILES = data.maxPictures;

const everyList = new Map(); // of each field, since all of them go into one answers file
const sizeOf = (files) => files.reduce((sum, { content }) => sum + 0.75 * content.length, 0);
const inUnits = (bytes) =>
  bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${+(bytes / 1e6).toFixed(1)} MB`;

/** A file's content in base64, or null if it cannot be read. */
const encoded = (file) =>
  new Promise((resolve) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).replace(/^.*,/, ""));
    reader.onerror = () => resolve(null);
    reader.readAsDataURL(file);
  });

/** `say` shows a message under the field, and whether it is about a fault. */
export function filesField(box, changed, say) {
  const chooser = box.querySelector("[type=file]");
  const add = box.querySelector(".buttons button");
  const files = () => everyList.get(box) ?? [];
  const without = (name) => files().filter((file) => file.name !== name);

  function show(list) {
    everyList.set(box, list);
    const rows = list.map((file) => {
      const onclick = () => {
        show(without(file.name));
        say(`Removed ${file.name}.`);
        changed();
        add.focus();
      };
      const ariaLabel = `Remove ${file.name}`;
      return element(
        "li",
        {},
        element("span", {}, `${file.name} (${inUnits(sizeOf([file]))})`),
        element("button", { type: "button", onclick, ariaLabel }, "Remove"),
      );
    });
    box.querySelector(".attached").replaceChildren(...rows);
  }

  /** Attach a file, in place of any with its name. If it cannot be attached, return why. */
  async function attach(chosen) {
    const { name, size } = chosen;
    const kept = [...everyList].flatMap(([at, list]) => (at === box ? without(name) : list));
    if (!size) return `${name} is empty, so it was not attached.`;
    if (without(name).length >= MAX_FILES)
      return `${name} was not attached: a question may have at most ${MAX_FILES} files.`;
    if (sizeOf(kept) + size > MAX_BYTES)
      return `${name} was not attached: your files may add up to ${inUnits(MAX_BYTES)} here. Hand it in beside your answers file, or if it is over ${inUnits(data.maxFile)}, make it smaller.`;
    const content = await encoded(chosen);
    if (!content) return `${name} could not be read, so it was not attached.`;
    show([...without(name), { name, content }]);
    changed();
    return "";
  }

  async function attachAll(chosen) {
    const [said, faults] = [[], []];
    for (const file of chosen) {
      const replaces = files().some(({ name }) => name === file.name);
      const fault = await attach(file);
      if (fault) faults.push(fault);
      else said.push(`${replaces ? "Replaced" : "Attached"} ${file.name}.`);
    }
    say([...said, ...faults].join(" "), faults.length > 0);
  }

  let adding = Promise.resolve();
  add.onclick = () => chooser.click();
  chooser.onchange = () => {
    const chosen = [...chooser.files];
    chooser.value = "";
    adding = adding.then(() => attachAll(chosen));
  };
  return {
    get: () => (files().length ? { files: files() } : null),
    set: (answer) => show(answer?.files ?? []),
    finish: () => adding,
    fault: () =>
      files().length ? undefined : "No file is attached. Attach it, or hand it in with this one.",
  };
}
