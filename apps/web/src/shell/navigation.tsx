import { type ComponentType, lazy } from "react";
import { Board } from "../board/board.tsx";
import { linkTo, useParam } from "../data/address.ts";

/** `id` is the address's `view`. A page may be `lazy`, so that its libraries load only when it is opened. */
type View = { id: string | null; name: string; Page: ComponentType };

const BOARD: View = { id: null, name: "Board", Page: Board };
const Outcomes = lazy(async () => ({ default: (await import("../outcomes/page.tsx")).OutcomesPage }));
const VIEWS: View[] = [BOARD, { id: "outcomes", name: "Outcomes", Page: Outcomes }];

export function useView(): View {
  const id = useParam("view");
  return VIEWS.find((view) => view.id === id) ?? BOARD;
}

export function Navigation() {
  const current = useView();
  return (
    <nav className="views" aria-label="Pages">
      {VIEWS.map((view) => (
        <a key={view.name} aria-current={view === current ? "page" : undefined} {...linkTo({ view: view.id })}>
          {view.name}
        </a>
      ))}
    </nav>
  );
}
