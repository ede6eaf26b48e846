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
    const problem = new Problem(status, said.message ?? `The server answered ${status}.`);
    if (status !== 401 && status !== 403) throw problem;
    // Another request may have got a new token meanwhile.
    if (token() === sent && !(await askForToken(sent && problem.message))) throw problem;
  }
}

export const ask = async (question, params, signal) =>
  (await request(question, params, signal)).json();

export const draw = async (question, params, signal) =>
  (await request(question, { ...params, format: "svg" }, signal)).text();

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
