// Go's regexps in a browser, so that a report searches as the server does.

const posixClasses: Record<string, string> = {
  alnum: "0-9A-Za-z",
  alpha: "A-Za-z",
  ascii: "\\x00-\\x7f",
  blank: "\\t ",
  cntrl: "\\x00-\\x1f\\x7f",
  digit: "0-9",
  graph: "!-~",
  lower: "a-z",
  print: " -~",
  punct: "!-\\/:-@\\[-`\\{-~",
  space: "\\t-\\r ",
  upper: "A-Z",
  word: "\\w",
  xdigit: "0-9A-Fa-f",
};

const escaped = String.raw`\\(?:[pPx]\{[^}]*\}|[pP].|.)`;
const member = String.raw`\[:\w+:\]|${escaped}`;
const token = String.raw`\\Q.*?(?:\\E|$)|${escaped}|\[\^?\]?(?:${member}|[^\]])*\]|\(\?(?:P?<\w+>|[imsU-]*[:)])?|\{\d+(?:,\d*)?\}|.`;

const literal = (text: string): string => [...text].map((c) => `\\u{${c.codePointAt(0)?.toString(16)}}`).join("");

function translateEscape(text: string): string {
  const [letter = "", rest] = [text[1], text.slice(2).replace(/[{}]/g, "")];
  if (/[pP]/.test(letter)) return `\\${letter}{${rest.length > 2 && rest !== "Any" ? "Script=" : ""}${rest}}`;
  if (letter === "x" && rest !== "") return `\\u{${rest}}`;
  if (/[1-9cku]/.test(letter)) throw new SyntaxError("Go has no such escape");
  return /[a-z0-9]/i.test(letter) ? text : literal(letter);
}

function translateClass(text: string): string {
  const [, negation = "", members = ""] = /^\[(\^?)(.*)\]$/su.exec(text) ?? [];
  const translate = (part: string): string => {
    if (part.startsWith("[:")) return posixClasses[part.slice(2, -2)] ?? "\\?";
    return part === "]" ? "\\]" : translateEscape(part);
  };
  // Beside a class such as \w, a dash is only a dash.
  return `[${negation}${members.replace(/(?<=\\[dsw]|:\])-/gi, "\\-").replace(new RegExp(`${member}|\\]`, "gsu"), translate)}]`;
}

/** goRegExp is regexp.Compile("(?i)" + pattern), for names of one line. It is undefined if that fails. */
export function goRegExp(pattern: string): RegExp | undefined {
  // Flags hold to the end of their group in Go. Here they need a group of their own, in each alternative.
  const groups = [{ flag: "" }];
  const leave = (): string => (groups.at(-1)?.flag ? ")" : "");
  const translate = (text: string): string => {
    const group = groups.at(-1) ?? { flag: "" };
    const flag = /^\(\?[msU]*-[msU]*i/.test(text) ? "(?-i:" : /^\(\?[msU]*i/.test(text) ? "(?i:" : "";
    if (/^\(\?.*\)$/.test(text)) {
      const isNeeded = flag === "(?-i:" || (flag !== "" && pattern.includes("-i"));
      const start = isNeeded ? leave() + flag : "";
      if (isNeeded) group.flag = flag;
      return start;
    }
    if (text.startsWith("(")) {
      groups.push({ flag: "" });
      return (pattern.includes("-i") && flag) || "(?:";
    }
    if (text === ")") return `${groups.pop()?.flag ? ")" : ""})`;
    if (text === "|") return `${leave()}|${group.flag}`;
    if (text.startsWith("\\Q")) return literal(text.replace(/^\\Q|\\E$/g, ""));
    if (text === "\\A" || text === "\\z") return text === "\\A" ? "^" : "$";
    if (text.startsWith("\\")) return text.length > 1 ? translateEscape(text) : text;
    if (text.startsWith("[") && text.length > 1) return translateClass(text);
    return /^[{}\]]$/.test(text) ? literal(text) : text;
  };
  try {
    return new RegExp(pattern.replace(new RegExp(token, "gsu"), translate) + leave(), "iu");
  } catch {
    return undefined;
  }
}
