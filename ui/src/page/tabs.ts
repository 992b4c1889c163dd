import type { Session } from "../api";
import type { Context, View } from "../context";
import { FindingsView } from "../views/findings";
import { FlameView } from "../views/flame";
import { GoroutinesView } from "../views/goroutines";
import { GraphView } from "../views/graph";
import { RequestsView } from "../views/requests";
import { SourceView } from "../views/source";
import { TopView } from "../views/top";

export interface Tab {
  id: string;
  label: string;
  create(context: Context): View;
}

export function tabsOf(session: Session): Tab[] {
  const tab = (id: string, label: string, Kind: new (context: Context) => View): Tab => ({
    id,
    label,
    create: (context) => new Kind(context),
  });
  return [
    tab("findings", "Findings", FindingsView),
    tab("flame", "Flame graph", FlameView),
    tab("top", "Top", TopView),
    tab("graph", "Call graph", GraphView),
    tab("source", "Source", SourceView),
    ...(session.profiles.some((profile) => profile.isGoroutines) ? [tab("goroutines", "Goroutines", GoroutinesView)] : []),
    ...(session.hasTrace ? [tab("requests", "Requests", RequestsView)] : []),
  ];
}
