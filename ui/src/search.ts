import type { Name } from "./api";
import { goRegExp } from "./goregexp";

/** matcher searches among some names as the server does, in workbench/search.go. */
export function matcher(typed: string, names: Name[]): (name: Name) => boolean {
  const search = typed.trim();
  const plain = search.toLowerCase();
  const pattern = goRegExp(search);
  const finds = (text: string): boolean => text.toLowerCase().includes(plain) || !!pattern?.test(text);
  const onScreen = (name: Name): boolean => finds(name.short);
  if (!search.includes("/") && names.some(onScreen)) return onScreen;
  return (name) => onScreen(name) || finds(name.id) || (!!name.line && finds(`${name.id} ${name.file ?? ""}:${name.line}`));
}
