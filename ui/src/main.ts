import { encode, Refusal } from "./api";
import { Context } from "./context";
import { h, replace } from "./dom";
import { Page } from "./page/page";
import { Report } from "./report";
import { Server } from "./server";
import { documentKeys, parseState, pick, Store } from "./state";
import { notice } from "./widgets";

const exported = document.getElementById("report")?.textContent;
const backend = exported ? new Report(exported) : new Server();
const store = new Store(show);
const root = document.body.appendChild(h("div", { id: "root" }));
let open: { doc: string; page: Page } | undefined;

/** show follows the state, to another document if need be. */
async function show(): Promise<void> {
  const wanted = (): Record<string, string> => (exported ? {} : pick(store.state, documentKeys));
  const doc = encode(wanted());
  if (open?.doc === doc) return open.page.show();
  open?.page.close();
  open = undefined;
  try {
    const session = await backend.ask("overview", wanted());
    if (encode(wanted()) !== doc || open) return;
    if (store.state.view === "" && session.start !== "")
      store.correct({ ...parseState(session.start), theme: store.state.theme });
    const page = new Page(new Context(store, backend, session));
    open = { doc, page };
    replace(root, page.element);
    return page.show();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    replace(root, notice(error.message, h("a", { href: "#" }, "Start again")));
  }
}

show();
