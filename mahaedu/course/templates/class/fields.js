// One field for each kind of answer. An answer is an object as in page_file.py, or null if blank.
//
// A field has `get`, `set` and `fault`, which says what the student should see to before handing
// in. It calls `changed` whenever the student changes it.

import { element } from "../../../_tools/element.js";
import { createEditor, hasPython } from "./editor.js";
import { filesField } from "./files.js";
import { data } from "./opening.js";
import { showPreview, shrunk } from "./written.js";

function say(box, text, faulty = false) {
  Object.assign(box.querySelector(".reading"), {
    textContent: text,
    className: faulty ? "reading faulty" : "reading",
  });
}

export function typedField(box, form, changed) {
  const part = {
    prompt: "",
    tolerance: null,
    labels: [],
    options: [],
    shape: [],
    variables: [],
    ...form,
  };
  const input = box.querySelector("[type=text]");
  const radios = [...box.querySelectorAll("[type=radio]")];
  const text = () => input?.value ?? radios.find((radio) => radio.checked)?.value ?? "";
  let pause;

  function reading() {
    const { status, message } = window.mahaeduPractice.read(part, text());
    return {
      status,
      message:
        status === "unreadable" ? message.replace(data.notMarkedWrong, "Unreadable. ") : message,
    };
  }
  function show() {
    const { status, message } = reading();
    say(box, status === "blank" || !input ? "" : message, status === "unreadable");
    input?.setAttribute("aria-invalid", status === "unreadable");
  }
  box.oninput = () => {
    // Half an answer is often unreadable, so that is said only once the typing pauses.
    clearTimeout(pause);
    say(box, "");
    if (reading().status === "unreadable") pause = setTimeout(show, 800);
    else show();
    changed();
  };
  return {
    get: () => (text().trim() ? { text: text() } : null),
    set(answer) {
      if (input) input.value = answer?.text ?? "";
      for (const radio of radios) radio.checked = radio.value === answer?.text;
      show();
    },
    fault: () => ({ blank: "Blank.", unreadable: reading().message })[reading().status],
  };
}

export function functionField(box, { name, start, cases, whyNot }, changed) {
  if (!hasPython()) whyNot ??= "This page has no Python, so try your function in a notebook.";
  let ran = null; // the last run that finished: what it saved, and its summary
  const source = () => editor.area.value;
  const isBlank = () => [start.trim(), ""].includes(source().trim());
  const isFresh = () => ran?.saved.source === source();

  function show() {
    if (whyNot) say(box, `${whyNot} It is handed in as you write it, and run when it is graded.`);
    else if (isFresh()) say(box, ran.summary, !ran.sound);
    else say(box, isBlank() ? "" : "Run it to save its results.", true);
  }
  async function run() {
    ran = (await editor.run("mahaedu.course.answers.in_page.save_function", name, cases)) ?? ran;
    show();
    changed();
  }
  const editor = createEditor({
    source: start,
    original: start,
    label: `Python code of ${name}`,
    onRun: whyNot ? null : run,
    onInput() {
      show();
      changed();
    },
  });
  box.querySelector(".code").append(editor.root);
  return {
    get: () => (isBlank() ? null : isFresh() ? ran.saved : { source: source() }),
    set(answer) {
      editor.show(answer?.source ?? start);
      const sound = answer?.results?.every((result) => result?.value != null);
      ran = sound ? { saved: answer, sound, summary: "Its results are saved." } : null;
      show();
    },
    finish: () => whyNot || isBlank() || isFresh() || run(),
    fault() {
      if (isBlank()) return "Blank.";
      if (whyNot || (isFresh() && ran.sound)) return undefined;
      return isFresh()
        ? ran.summary
        : "The code is in the file, but has no results, because it did not finish running. Choose Run to see why.";
    },
  };
}

/** A written question has a box for text. If it asks for a file, it has one for files too. */
export function writtenField(box, changed) {
  if (box.dataset.part === "files") return filesField(box, changed, say.bind(null, box));
  const isNote = Boolean(box.parentElement.querySelector("[data-part=files]"));
  return textField(box, changed, isNote);
}

function textField(box, changed, isNote) {
  const area = Object.assign(box.querySelector("textarea"), { maxLength: data.maxWritten });
  const chooser = box.querySelector("[type=file]");
  const add = box.querySelector(".buttons button");
  const preview = () => showPreview(area, box.querySelector(".preview"));
  let pictures = [];
  let pause;

  function showPictures() {
    const figures = pictures.map((src, place) => {
      const onclick = () => {
        pictures = pictures.filter((_, other) => other !== place);
        showPictures();
        changed();
        add.focus();
      };
      const image = element("img", { src, alt: `Your photo ${place + 1}` });
      return element(
        "figure",
        {},
        image,
        element("button", { type: "button", onclick }, `Remove photo ${place + 1}`),
      );
    });
    box.querySelector(".pictures").replaceChildren(...figures);
  }
  async function addPhotos(files) {
    say(box, "");
    for (const file of files) {
      const picture = await shrunk(file).catch(() => null);
      if (!picture)
        say(
          box,
          `${file.name} is not a picture that this browser can open. Use JPEG or PNG.`,
          true,
        );
      else if (pictures.length >= data.maxPictures)
        say(box, `An answer may have at most ${data.maxPictures} photos.`, true);
      else pictures = [...pictures, picture];
    }
    showPictures();
    changed();
  }

  area.oninput = () => {
    clearTimeout(pause);
    pause = setTimeout(preview, 200);
    const full = area.value.length >= data.maxWritten;
    say(box, full ? `An answer may have at most ${data.maxWritten} characters.` : "", full);
    changed();
  };
  let adding = null;
  add.onclick = () => chooser.click();
  chooser.onchange = () => {
    adding = addPhotos([...chooser.files]);
    chooser.value = "";
  };
  const get = () => (area.value.trim() || pictures.length ? { text: area.value, pictures } : null);
  return {
    get,
    set(answer) {
      area.value = answer?.text ?? "";
      pictures = answer?.pictures ?? [];
      showPictures();
      preview();
    },
    finish: () => adding,
    isNote,
    fault: () => (get() || isNote ? undefined : "Blank."),
  };
}
