/** What the page asks of the run folders. */

/** @import { Attempt, Comparison, Series } from "./types.js" */

/** @param {string} address */
async function ask(address) {
  const answer = await fetch(address);
  if (!answer.ok) throw new Error(`${address}: ${answer.statusText}`);
  return answer.json();
}

/**
 * @param {string} name
 * @returns {Promise<Series[]>}
 */
export async function progressOf(name) {
  return (await ask(`/progress?${new URLSearchParams({ name })}`)).series;
}

/**
 * @param {string} key
 * @returns {Promise<(Attempt & Comparison) | null>} Null until it is saved.
 */
export const savedAttempt = (key) => ask(`/attempt?${new URLSearchParams({ key })}`);

/** @param {string} name */
export const tableAddress = (name) => `/progress.csv?${new URLSearchParams({ name })}`;

/** @param {Attempt} attempt */
export const reportAddress = (attempt) => (attempt.has_report ? `/report?run=${attempt.id}` : "");
