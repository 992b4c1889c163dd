import { type Answers, type Backend, encode, type Params, Refusal, type Topic, unwrap } from "./api";

const keptAnswers = 24;

/** Server asks hotpath. It keeps the last answers, so that Back needs no request. */
export class Server implements Backend {
  private readonly answers = new Map<string, Promise<unknown>>();
  private mayCompile = false;

  async ask<T extends Topic>(topic: T, params: Params): Promise<Answers[T]> {
    const url = `api/${topic}?${encode(params)}`;
    const method = topic === "notes" && this.mayCompile ? "POST" : "GET";
    const key = method + url;
    const answer = this.answers.get(key) ?? request(url, { method });
    this.answers.delete(key);
    this.answers.set(key, answer);
    for (const oldest of [...this.answers.keys()].slice(0, -keptAnswers)) this.answers.delete(oldest);
    try {
      return unwrap(await answer);
    } catch (error) {
      this.answers.delete(key);
      throw error;
    }
  }

  /** allowCompiling lets the server build packages outside the user's project, for their notes. */
  allowCompiling(): void {
    this.mayCompile = true;
  }

  /** open sends a file, and returns the name of its document. */
  async open(file: File, params: Params): Promise<string> {
    const answer = await request(`api/open?${encode({ ...params, name: file.name })}`, { method: "POST", body: file });
    return unwrap<{ doc: string }>(answer).doc;
  }
}

async function request(url: string, init: RequestInit): Promise<unknown> {
  const response = await fetch(url, init).catch(() => {
    throw new Refusal("hotpath does not answer; if it has ended, start it again and reload this page");
  });
  if (response.headers.get("Content-Type") !== "application/json") throw new Refusal(await response.text());
  return response.json();
}
