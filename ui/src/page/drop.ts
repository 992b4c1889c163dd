import { Refusal } from "../api";
import type { Context } from "../context";
import { button, h, replace } from "../dom";
import { documentKeys, parseState, pick } from "../state";
import { notice } from "../widgets";
import type { MenuItem } from "./menu";

/** Drop opens a file that is dropped on the page or picked, by itself or against what is open. */
export interface Drop {
  element: HTMLElement;
  choices(): MenuItem[];
}

export function acceptDrops(context: Context, signal: AbortSignal): Drop | undefined {
  const { server, store } = context;
  if (!server) return undefined;
  const overlay = h("div", { class: "drop", hidden: true });
  const hide = (): void => {
    overlay.hidden = true;
  };
  const show = (...children: HTMLElement[]): void => {
    replace(overlay, ...children).hidden = false;
  };
  const open = async (files: FileList | null | undefined, compare: boolean): Promise<void> => {
    const file = files?.[0];
    try {
      if (!file) return hide();
      if (files.length > 1) throw new Refusal("drop one file at a time; hotpath view adds up several");
      // Sending what cannot be read fails just as if the server had gone.
      const reader = file.stream().getReader();
      await reader.read().catch(() => {
        throw new Refusal(
          `${file.name}: this is a folder, or cannot be read; to open a recording or a store, run hotpath view on it`,
        );
      });
      await reader.cancel();
      show(h("div", { class: "notice" }, `Reading ${file.name}…`));
      const doc = await server.open(file, compare ? { compare: "1", ...pick(store.state, documentKeys) } : {});
      hide();
      store.go({ ...parseState(""), doc, theme: store.state.theme });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      show(notice(error.message, button({}, hide, "Close")));
      overlay.querySelector("button")?.focus();
    }
  };

  const base = context.session.after.name;
  const comparing = h("div", { class: "zone" }, h("b", {}, "Compare"), `with ${base} as the base`);
  const zones = [h("div", { class: "zone" }, h("b", {}, "Open"), "a profile, a goroutine dump or folded stacks"), comparing];
  const whileDragging = (type: "dragover" | "drop", act: (event: DragEvent) => void): void => {
    const listener = (event: DragEvent): void => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      act(event);
    };
    addEventListener(type, listener, { signal });
  };
  whileDragging("dragover", ({ target }) => {
    if (overlay.hidden || !overlay.contains(comparing)) show(...zones);
    for (const zone of zones) zone.classList.toggle("over", zone === target);
  });
  whileDragging("drop", (event) => open(event.dataTransfer?.files, event.target === comparing));
  overlay.addEventListener("dragleave", ({ relatedTarget }) => relatedTarget ?? hide());

  const picker = h("input", { id: "picker", type: "file", hidden: true });
  let picksToCompare = false;
  picker.addEventListener("change", async () => {
    await open(picker.files, picksToCompare);
    picker.value = "";
  });
  const choice = (label: string, compare: boolean): MenuItem => ({
    label,
    run: () => {
      picksToCompare = compare;
      picker.click();
    },
  });
  return {
    element: h("div", {}, overlay, picker),
    choices: () => [choice("A file…", false), choice(`A file, compared with ${base}…`, true)],
  };
}
