import { Columns } from "./columns.tsx";
import { Machines } from "./machines.tsx";
import { Requests } from "./requests.tsx";
import { Schedules } from "./schedules.tsx";
import { Results, SearchBar, useIsSearching } from "./search.tsx";
import { Spend } from "./spend.tsx";
import { Troubles } from "./troubles.tsx";
import { Waiting } from "./waiting.tsx";

function AllWork() {
  return (
    <>
      <Waiting />
      <Requests />
      <Troubles />
      <Columns />
      <Schedules />
      <div className="lower">
        <Machines />
        <Spend />
      </div>
    </>
  );
}

export function Board() {
  const isSearching = useIsSearching();
  return (
    <>
      <SearchBar />
      {isSearching ? <Results /> : <AllWork />}
    </>
  );
}
