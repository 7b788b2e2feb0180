// Keeps a student's answers in this browser, each sealed with a key from their id, so that the next
// person at the computer sees none of them. A record is {version, sealed}, and holds one answer as
// the answers file does. IndexedDB has room for photos and files, which localStorage has not.

import { seal, stretched, unseal, utf8 } from "./opening.js";

const STORE_VERSION = 1;

const finished = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = request.oncomplete = () => resolve(request.result);
    request.onerror = request.onabort = () => reject(request.error);
  });

/**
 * `onState` hears "saving", "saved" or "failed", and `onChange` of what another tab saves. On a
 * `shared` device, earlier work can be read and removed, but each change is "not kept".
 */
export async function openStore(file, { shared, onState, onChange, onClose }) {
  const { key, label } = await stretched(file.student, file.copy);
  const database = (async () => {
    const request = indexedDB.open("mahaedu-class");
    request.onupgradeneeded = () => request.result.createObjectStore("answers");
    return finished(request);
  })();
  const shelf = async (mode) =>
    (await database).transaction("answers", mode).objectStore("answers");
  const tabs = new BroadcastChannel(`mahaedu-class-${label}`);
  const waiting = new Map();
  const unreadable = new Set();
  let writing = null;

  async function read(place) {
    try {
      const record = await finished((await shelf("readonly")).get(`${label} ${place}`));
      if (!record) return undefined;
      if (record.version !== STORE_VERSION) throw new Error("A later page saved this.");
      return JSON.parse(new TextDecoder().decode(await unseal(key, record.sealed)));
    } catch {
      unreadable.add(place); // and so it must not be overwritten
      onState("failed");
    }
  }

  async function writeAll() {
    onState("saving");
    const failed = new Map();
    for (const [place, answer] of waiting) {
      waiting.delete(place);
      failed.delete(place);
      try {
        if (unreadable.has(place)) throw new Error("It holds what could not be read.");
        const sealed = await seal(key, utf8(JSON.stringify(answer)));
        const answers = await shelf("readwrite");
        answers.put({ version: STORE_VERSION, sealed }, `${label} ${place}`);
        await finished(answers.transaction);
        tabs.postMessage(place);
      } catch {
        failed.set(place, answer);
      }
    }
    for (const [place, answer] of failed) waiting.set(place, answer); // tried again with the next
    writing = null;
    onState(failed.size ? "failed" : "saved");
  }

  // On a shared device this tab has the only copy of the work, so no other may change or close it.
  if (!shared)
    tabs.onmessage = async ({ data: place }) =>
      place ? onChange(place, await read(place)) : onClose();
  return {
    read,
    write(place, answer) {
      if (shared) return onState("not kept");
      waiting.set(place, answer);
      writing ??= Promise.resolve().then(writeAll);
    },
    /** Close this student's work in every tab. With `remove`, delete it too. */
    async close({ remove }) {
      await writing;
      if (remove && (await database.catch(() => null))) {
        const answers = await shelf("readwrite");
        answers.delete(IDBKeyRange.bound(`${label} `, `${label}!`));
        await finished(answers.transaction);
      }
      tabs.postMessage(null);
      onClose();
    },
  };
}
