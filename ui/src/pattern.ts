// Go regexps for the filters that the page sets, and their short form for a chip.

const [fileStart, dot, packageEnd] = ["(^|/)", "(\\.|%2e)", "(\\.|::)[^/]*($|[[(])"];

/** patternFor returns a regexp for exactly that function, file or package. */
export function patternFor(id: string, granularity: string): string {
  const quoted = id.replace(/[\\.+*?()|[\]{}^$]/g, "\\$&");
  if (/^\[.*\]$/.test(id)) return `${fileStart}${quoted.slice(2, -2)}$`; // the binary of an address without a name
  if (granularity === "files") return `${fileStart}${quoted}$`;
  if (granularity !== "packages") return id.endsWith("…") ? `^${quoted.slice(0, -1)}` : `^${quoted}$`;
  // The linker escapes the dots in the last element of a package's path.
  const last = quoted.lastIndexOf("/") + 1;
  return `^${quoted.slice(0, last)}${quoted.slice(last).replaceAll("\\.", dot)}${packageEnd}`;
}

/** brief shows what patternFor has made as the names that it stands for, and leaves other patterns alone. */
export function brief(pattern: string): string {
  const exact = /\^((?:\\.|[^\\.+*?()|[\]{}^$])+)\$/g;
  const shorten = (name: string): string =>
    name
      .replace(/\\(\W)/g, "$1")
      .replace(/\[.*\]/, "[…]")
      .replace(/^\/?([\w.~@-]+\/)+(?=[\w-]+\.)/, "");
  const plain = pattern.replaceAll(fileStart, "^").replaceAll(dot, "\\.").split(packageEnd).join("$");
  return plain.replace(exact, (_, name: string) => shorten(name));
}
