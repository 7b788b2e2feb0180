// What the widgets about groups share.

import { add, apply, cholesky, mean, sampleCovariance, subtract, whitener } from "./arithmetic.js";
import { format } from "./elements.js";

// Reshape the draws so that their sample mean and covariance are exactly `center` and S.
export function cloud(draws, center, S) {
  const [whiten, average, L] = [whitener(sampleCovariance(draws)), mean(draws), cholesky(S)];
  return draws.map((row) => add(center, apply(L, whiten(subtract(row, average)))));
}

// A handle for the Python value `key`, labelled with its coordinates.
export function draggable(plane, state, key, name, { kind, letter = "", offset }) {
  const text = `${letter} (${state[key].map((value) => format(value, 1)).join(", ")})`.trim();
  plane.handle(name, state[key], (to) => (state[key] = to), { kind, text, offset });
}
