import { useDocumentTitle } from "@mantine/hooks";
import { Columns } from "../board/columns.tsx";
import { Machines } from "../board/machines.tsx";
import { Requests } from "../board/requests.tsx";
import { Schedules } from "../board/schedules.tsx";
import { Spend } from "../board/spend.tsx";
import { Troubles } from "../board/troubles.tsx";
import { Waiting } from "../board/waiting.tsx";
import { useOverview } from "../data/queries.ts";
import { Sheet } from "../sheet/sheet.tsx";
import { Banners } from "./banners.tsx";
import { Header } from "./header.tsx";
import { NewWork } from "./new-work.tsx";

function Title() {
  const waiting = useOverview()?.waiting;
  useDocumentTitle(waiting ? `(${waiting}) Forgehand` : "Forgehand");
  return null;
}

export function App() {
  return (
    <>
      <Title />
      <Header />
      <main className="page">
        <Banners />
        <Waiting />
        <Requests />
        <Troubles />
        <Columns />
        <Schedules />
        <div className="lower">
          <Machines />
          <Spend />
        </div>
      </main>
      <Sheet />
      <NewWork />
    </>
  );
}
