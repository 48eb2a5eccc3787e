import type { ItemDetail, ResponseOf } from "@forgehand/shared/api";
import type { Stage } from "@forgehand/shared/domain";
import { QueryClient, useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { useParam } from "./address.ts";
import { noticeFailures, noticeRefusals } from "./alarms.tsx";
import { get, isRefusal } from "./http.ts";

const LATER_PAGE = 24;

export type List = { of: Stage | "waiting"; project: string | null; first: number };
export type Page = ResponseOf<"listItems">;
export type Vm = ResponseOf<"listVms">["vms"][number];

/** Nothing goes stale by the clock: the server's events say when to look again. */
export const client = new QueryClient({
  defaultOptions: {
    queries: {
      staleTime: Number.POSITIVE_INFINITY,
      // A browser with no network can still reach a server on its own machine.
      networkMode: "always",
      retry: (failures, error) => failures < 2 && !isRefusal(error),
      refetchInterval: (query) => query.state.status === "error" && !isRefusal(query.state.error) && 10_000,
    },
    mutations: { networkMode: "always" },
  },
});

export function useItems(of: List["of"], first: number) {
  const project = useParam("project");
  const list: List = { of, project, first };
  return useInfiniteQuery({
    queryKey: ["list", list],
    initialPageParam: "",
    async queryFn({ pageParam: cursor }) {
      const filter = of === "waiting" ? { waiting: "true" } : { stage: of };
      const page = await get<Page>("items", { ...filter, project, cursor, limit: cursor ? LATER_PAGE : first });
      noticeFailures(page.items);
      return page;
    },
    getNextPageParam: (page) => page.next,
    select: ({ pages }) => pages.flatMap((page) => page.items),
  });
}

/** The items that the address's words and filters select. The last results stay while the next are fetched. */
export function useSearch() {
  const filter = { q: useParam("q"), project: useParam("project"), stage: useParam("stage"), owner: useParam("owner") };
  return useInfiniteQuery({
    queryKey: ["search", filter],
    initialPageParam: "",
    queryFn: ({ pageParam: cursor }) => get<Page>("items", { ...filter, cursor, limit: LATER_PAGE }),
    getNextPageParam: (page) => page.next,
    placeholderData: (previous) => previous,
    // No event says that older items have been indexed.
    refetchInterval: ({ state }) =>
      (state.error ? !isRefusal(state.error) : Boolean(state.data?.pages[0]?.incomplete)) && 5_000,
    gcTime: 0,
  });
}

/** A sheet that is opened again must not start from an old plan, so nothing is kept once it closes. */
export const useItem = (id: string) =>
  useQuery({ queryKey: ["item", id], queryFn: () => get<ItemDetail>(`items/${encodeURIComponent(id)}`), gcTime: 0 });

export function useOverview() {
  const project = useParam("project");
  return useQuery({
    queryKey: ["overview", project],
    queryFn: () => get<ResponseOf<"readOverview">>("overview", { project }),
    placeholderData: (previous) => previous,
  }).data;
}

const useSystem = <Body>(path: string) => useQuery({ queryKey: ["system", path], queryFn: () => get<Body>(path) }).data;

/** The operator who is signed in, or null for the administrator. */
export const useMe = () => useSystem<{ operator: string | null }>("me")?.operator;
export const useProjects = () => useSystem<ResponseOf<"listProjects">>("projects")?.projects;
export const useVms = () => useSystem<ResponseOf<"listVms">>("vms")?.vms;
export const useProblems = () => useSystem<ResponseOf<"listProblems">>("problems")?.problems;
export const useSchedules = () => useSystem<ResponseOf<"listSchedules">>("schedules")?.schedules;
export const useSetAside = () => useSystem<ResponseOf<"listSetAside">>("set-aside")?.rows;

export const useRequests = () =>
  useQuery({
    queryKey: ["system", "requests"],
    async queryFn() {
      const { requests } = await get<ResponseOf<"listRequests">>("requests");
      noticeRefusals(requests);
      return requests;
    },
  }).data;

export const useUsage = (since: string) =>
  useQuery({ queryKey: ["usage", since], queryFn: () => get<ResponseOf<"readUsage">>("usage", { since }) }).data?.rows;
