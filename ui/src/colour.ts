import type { Amount, Measure, Name } from "./api";
import { delta, trend } from "./format";

/** Palette has the colours that are worked out, for a canvas and for SVG. The rest are in the style sheet. */
export class Palette {
  readonly ink: string;
  readonly faintInk: string;
  readonly neutral: string;
  readonly match: string;
  readonly narrowMatch: string;
  readonly narrow: string;
  private readonly ownColours = new Map<string, string>();
  private readonly otherColours = new Map<string, string>();

  constructor(private readonly dark: boolean) {
    this.ink = dark ? "#f2f4f8" : "#16191f";
    this.faintInk = dark ? "#f2f4f8b0" : "#16191fa8";
    this.neutral = dark ? "#373d48" : "#dfe2e8";
    this.match = dark ? "#9147d8" : "#d7a8ff";
    this.narrowMatch = dark ? "#c58aff" : "#9b3df0";
    this.narrow = dark ? "#ffffff2b" : "#00000024";
  }

  /** ofPackage is warm for the user's own code, cool for libraries and grey for the runtime. */
  ofPackage({ package: pkg = "", own = false }: Pick<Name, "package" | "own">): string {
    const known = own ? this.ownColours : this.otherColours;
    const colour = known.get(pkg) ?? this.mix(pkg, own);
    known.set(pkg, colour);
    return colour;
  }

  private mix(pkg: string, own: boolean): string {
    const [hue, shade] = [scatter(pkg, 1), scatter(pkg, 2)];
    if (own) return this.dark ? hsl(12 + 28 * hue, 72, 35 + 6 * shade) : hsl(16 + 30 * hue, 96, 66 + 8 * shade);
    if (pkg === "" || pkg === "runtime" || pkg.startsWith("internal/")) return this.neutral;
    return this.dark ? hsl(140 + 110 * hue, 30, 27 + 7 * shade) : hsl(140 + 110 * hue, 44, 77 + 7 * shade);
  }

  /** ofChange is red for 1, which is all new, and blue for −1, which is all gone. */
  ofChange(ratio: number): string {
    if (ratio === 0) return this.neutral;
    const strength = 0.15 + 0.85 * Math.min(1, Math.abs(ratio));
    const hue = ratio > 0 ? 4 : 214;
    return this.dark ? hsl(hue, 22 + 46 * strength, 28 + 16 * strength) : hsl(hue, 88, 92 - 24 * strength);
  }

  /** ofHeat runs from pale for nothing to deep orange for the whole cost. */
  ofHeat(share: number): string {
    const heat = Math.sqrt(Math.min(1, Math.abs(share)));
    return this.dark ? hsl(34 - 18 * heat, 8 + 62 * heat, 19 + 17 * heat) : hsl(42 - 22 * heat, 30 + 66 * heat, 97 - 27 * heat);
  }
}

/** changeRatio is for ofChange. In a difference, size is the cost that has changed either way. */
export function changeRatio(amount: Amount, measure: Measure, size: number): number {
  if (measure.mode === "difference") return amount.value / (size || 1);
  if (trend(amount) === "same") return 0;
  return delta(amount) / Math.max(Math.abs(amount.value), Math.abs(amount.before ?? 0));
}

function hsl(hue: number, saturation: number, lightness: number): string {
  return `hsl(${hue.toFixed(0)} ${saturation.toFixed(0)}% ${lightness.toFixed(0)}%)`;
}

/** scatter gives each text a steady number from 0 to 1. */
function scatter(text: string, seed: number): number {
  let hash = seed;
  for (let i = 0; i < text.length; i++) hash = Math.imul(hash ^ text.charCodeAt(i) ^ (hash >>> 15), 0x9e3779b1);
  return (hash >>> 0) / 2 ** 32;
}
