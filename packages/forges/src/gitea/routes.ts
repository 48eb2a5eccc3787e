import type { Identity } from "@forgehand/git";
import type { RepositoryAddress } from "../forge.ts";
import { encodePath, routesByAddress } from "../routes.ts";
import type { GiteaApi } from "./api.ts";

export type Connection = {
  api: GiteaApi;
  url: string;
  bot: () => Promise<string>;
  botIdentity: () => Promise<Identity>;
};
export type Routes = ReturnType<typeof repositoryRoutes>;

/** `page` is the path of the repository's front page. */
export function repositoryRoutes({ api, url, bot }: Connection, address: RepositoryAddress) {
  return { ...routesByAddress(api, url, address), api, bot, page: `/${encodePath(address.fullName)}` };
}
