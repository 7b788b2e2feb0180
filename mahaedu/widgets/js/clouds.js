// What the widgets about groups share.

import { add, apply, cholesky, mean, sampleCovariance, subtract, whitener } from "./arithmetic.js";

// Reshape the draws so that their sample mean and covariance are exactly `center` and S.
export function cloud(draws, center, S) {
  const [whiten, average, L] = [whitener(sampleCovariance(draws)), mean(draws), cholesky(S)];
  return draws.map((row) => add(center, apply(L, whiten(subtract(row, average)))));
}
