import { expect, test, vi } from "vitest";
import { tryGit } from "../run-git.ts";
import { createRepository } from "../testing/index.ts";
import { fetchPinned, openModuleCache } from "./fetch.ts";

test.each(["sha1", "sha256"])(
  "a %s commit is fetched once, even from a server that gives out only refs",
  async (format) => {
    const server = createRepository();
    const commit = server.headAfter(`rm -rf .git; git init -q --object-format=${format}; put a; save`);
    server.sh("put b; save");
    const transport = vi.fn((gitDir, command, refspec) =>
      tryGit(gitDir, ["-c", "protocol.version=0", ...command, server.gitDir, refspec]),
    );
    const { gitDir } = await openModuleCache(createRepository().gitDir, "lib", commit);

    await fetchPinned(gitDir, commit, transport);
    expect((await tryGit(gitDir, ["show", `${commit}:a`])).stdout).toBe("text\n");
    transport.mockClear();
    await fetchPinned(gitDir, commit, transport);
    expect(transport).not.toHaveBeenCalled();
  },
);
