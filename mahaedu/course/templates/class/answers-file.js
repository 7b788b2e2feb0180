// Writes and loads the answers file, whose format page_file.py describes.

import { data, idKey } from "./opening.js";

export function answersFile(blank, fields) {
  const answers = {};
  for (const field of fields.filter((field) => field.get()))
    (answers[field.number] ??= {})[field.letter] = field.get();
  const uploads = fields.filter(({ letter }) => letter === "files").map(({ number }) => +number);
  return JSON.stringify({ ...blank, uploads, answers }, null, 1);
}

function isAnswer({ text = "", source = "", results = [], pictures = [], files = [] }) {
  const isPicture = (picture) => /^data:image\/(jpeg|png|webp|gif);base64,[\w+/=]*$/.test(picture);
  const isFile = ({ name, content }) =>
    typeof name === "string" && typeof content === "string" && !/[^A-Za-z0-9+/=]/.test(content);
  return (
    typeof text === "string" &&
    typeof source === "string" &&
    Array.isArray(results) &&
    pictures.every(isPicture) &&
    files.every(isFile)
  );
}

/** Put a file's answers into the page, and say how it went. What the file leaves blank stays as it is. */
export async function loadAnswers(chosen, blank, fields, changed) {
  let file, given;
  try {
    file = chosen.size <= data.maxFile && JSON.parse(await chosen.text());
    if (file.format !== blank.format)
      return `${chosen.name} is not an answers file from a class page.`;
    if (file.version > blank.version)
      return `${chosen.name} is from a newer class page. Open the latest page that your instructor posted, and load it there.`;
    if (
      file.copy !== blank.copy ||
      (data.versions && idKey(file.student) !== idKey(blank.student))
    ) {
      return `${chosen.name} is for another assignment, version or id, so it was not loaded.`;
    }
    given = fields
      .map((field) => [field, file.answers[field.number]?.[field.letter]])
      .filter(([, answer]) => answer);
    if (!given.every(([, answer]) => isAnswer(answer))) throw new TypeError();
  } catch {
    return `${chosen.name} is damaged, or is not an answers file.`;
  }
  const content = ({ text, source, pictures, files }) =>
    JSON.stringify([text, source, pictures, files]);
  const replaced = given.filter(
    ([field, answer]) => field.get() && content(field.get()) !== content(answer),
  );
  const names = [...new Set(replaced.map(([field]) => field.name))].join(", ");
  if (names && !confirm(`The file has other answers to ${names}. Replace the ones here?`))
    return "Nothing was loaded.";
  for (const [field, answer] of given) {
    field.set(answer);
    changed(field);
  }
  const count = (some) => some.filter((field) => !field.isNote).length;
  const loaded = count(given.map(([field]) => field));
  return `Loaded ${chosen.name}, with ${loaded} of the ${count(fields)} answers.`;
}
