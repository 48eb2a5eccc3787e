import { Skeleton } from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import { Suspense } from "react";
import { useOverview } from "../data/queries.ts";
import { Sheet } from "../sheet/sheet.tsx";
import { Banners } from "./banners.tsx";
import { Header } from "./header.tsx";
import { NewWork } from "./new-work.tsx";
import { useView } from "./navigation.tsx";

function Title() {
  const waiting = useOverview()?.waiting;
  useDocumentTitle(waiting ? `(${waiting}) Forgehand` : "Forgehand");
  return null;
}

export function App() {
  const { Page } = useView();
  return (
    <>
      <Title />
      <button type="button" className="skip" onClick={() => document.querySelector("main")?.focus()}>
        Skip to the content
      </button>
      <Header />
      <main className="page" tabIndex={-1}>
        <Banners />
        <Suspense fallback={<Skeleton height={160} />}>
          <Page />
        </Suspense>
      </main>
      <Sheet />
      <NewWork />
    </>
  );
}
