// Calls of the public HTTP API.

import { query } from "./address.js";
import { askForToken, token } from "./token.js";

class Problem extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export const noAnswer = () =>
  new Problem(0, "Check your connection, and that Headwater is still running.");

let leaving = new AbortController();

/** Gives up the questions of the view that is being left. */
export function leave() {
  leaving.abort();
  leaving = new AbortController();
}

export const wasGivenUp = (error) => error.name === "AbortError";
const untilLeft = (signal) => AbortSignal.any([signal, leaving.signal].filter(Boolean));

/** A message's last sentence may be a cure that only the command line has. */
const withoutCommands = (message) =>
  message.replace(/(?<=\.) (?=[^.']*(--\w|`headwater))[^.']*\.$/, "");

/** An integer too large for a Number keeps its digits, as text. */
const exactly = (_, value, context) =>
  Number.isInteger(value) && !Number.isSafeInteger(value) ? (context?.source ?? value) : value;
const LONG_NUMBER = /[:,[]\s*-?\d{16}/;

async function request(question, params, signal) {
  for (;;) {
    const sent = token();
    const headers = sent ? { Authorization: `Bearer ${sent}` } : {};
    let response;
    try {
      response = await fetch(`api/v1/${question}${query(params)}`, { headers, signal });
    } catch (error) {
      if (signal?.aborted) throw error;
      throw noAnswer();
    }
    if (response.ok) return response;

    const { status } = response;
    const said = await response.json().catch(() => ({}));
    const message = withoutCommands(said.message ?? `The server answered ${status}.`);
    const problem = new Problem(status, message);
    if (status !== 401 && status !== 403) throw problem;
    // Another request may have got a new token meanwhile.
    if (token() === sent && !(await askForToken(sent && problem.message))) throw problem;
  }
}

export async function ask(question, params, signal) {
  const text = await (await request(question, params, untilLeft(signal))).text();
  return JSON.parse(text, LONG_NUMBER.test(text) ? exactly : undefined); // a reviver is slow
}

/** The answer's picture alone, as `ask` gives it beside the rest where `picture` is asked for. */
export async function draw(question, params, signal) {
  const response = await request(question, { ...params, format: "svg" }, untilLeft(signal));
  return { picture: await response.text() };
}

/** A plain link could not send the token. */
export async function download(question, params, filename) {
  const content = await (await request(question, params)).blob();
  const link = document.createElement("a");
  // With its own type, a report that was opened and not saved would share this page's origin.
  link.href = URL.createObjectURL(content.slice(0, content.size, "application/octet-stream"));
  link.download = filename.replace(/[^\p{L}\p{N}._-]+/gu, "_");
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
