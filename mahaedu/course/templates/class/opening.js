// Finds one student's questions in the class page, where sealing.py sealed them.

import { element } from "../../../_tools/element.js";

export const data = JSON.parse(document.getElementById("data").textContent);
export const byId = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));
export const utf8 = (text) => new TextEncoder().encode(text);
export const decoded = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
const hex = (bytes) => [...bytes].map((byte) => byte.toString(16).padStart(2, "0")).join("");
export const idKey = (id) =>
  id
    .normalize("NFC")
    .trim()
    .toLowerCase()
    .replace(/^0+(?=[0-9]+$)/, "");
export const inflated = (bytes) =>
  new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"))).json();

/** Hand a file to the browser. The link that is returned does so again. */
export function download(name, content) {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  const link = element("a", { href, download: name });
  link.click();
  return link;
}

/** The assignment's key, or null. A hosted page has only its hash, and gets it from the link. */
export async function linkKey() {
  // A link that is copied from a message may bring a full stop or a bracket with it.
  const key = data.key ?? location.hash.match(/[0-9a-f]{32}/)?.[0] ?? "";
  const hash = new Uint8Array(await crypto.subtle.digest("SHA-256", utf8(key)));
  return hex(hash) === data.keyHash ? key : null;
}

/** An id, stretched into a key and into the label under which whatever that key opens is filed. */
export async function stretched(id, salt) {
  const password = await crypto.subtle.importKey("raw", utf8(idKey(id)), "PBKDF2", false, [
    "deriveBits",
  ]);
  const stretching = {
    name: "PBKDF2",
    hash: "SHA-512",
    salt: utf8(salt),
    iterations: data.iterations,
  };
  const bytes = new Uint8Array(await crypto.subtle.deriveBits(stretching, password, 512));
  const key = await crypto.subtle.importKey("raw", bytes.slice(0, 32), "AES-GCM", false, [
    "encrypt",
    "decrypt",
  ]);
  return { key, label: hex(bytes.slice(32, 48)) };
}

/** Sealed bytes start with their nonce. */
export async function seal(key, bytes) {
  const iv = crypto.getRandomValues(new Uint8Array(12));
  const body = new Uint8Array(await crypto.subtle.encrypt({ name: "AES-GCM", iv }, key, bytes));
  const sealed = new Uint8Array(iv.length + body.length);
  sealed.set(iv);
  sealed.set(body, iv.length);
  return sealed;
}

export const unseal = (key, sealed) =>
  crypto.subtle.decrypt({ name: "AES-GCM", iv: sealed.slice(0, 12) }, key, sealed.slice(12));

/** All that this id gets, or null. With no class list, give a version's number as the id. */
export async function handoutOf(id) {
  const { key, label } = await stretched(id, await linkKey());
  if (!data.entries[label]) return null;
  return withPieces(await inflated(await unseal(key, decoded(data.entries[label]))));
}

/** Fill the gaps that pieces.py left where the class shares a picture or a table. */
async function withPieces(handout) {
  const pieces = {};
  for (const [label, [name, secret]] of Object.entries(handout.shared)) {
    const bytes = Uint8Array.from(secret.match(/../g), (pair) => parseInt(pair, 16));
    const key = await crypto.subtle.importKey("raw", bytes, "AES-GCM", false, ["decrypt"]);
    pieces[label] = await inflated(await unseal(key, decoded(data.shared[name])));
  }
  const filled = (text) =>
    text.replace(/\ue001([0-9a-f]{32})/g, (gap, label) => pieces[label] ?? gap);
  return { ...handout, questions: filled(handout.questions), notebook: filled(handout.notebook) };
}
