export { bundleOf, headOfBundle, importBundle, isImported } from "./bundle.ts";
export { cacheName, openCache, removeRetiredCaches } from "./cache.ts";
export { type Commit, createCommitCleaner, listCommits, type Range, writeMerge } from "./commits.ts";
export { type Committer, gitConfigOf, type Identity, identityOf, NOBODY } from "./committer.ts";
export { readDiff } from "./diff.ts";
export { fetchBaseCommit, fetchBranch, fetchCommit, fetchPullHead, findTip, hasBranch } from "./fetch.ts";
export { emptyTreeFor, formatOf, isObjectId, useFormat } from "./format.ts";
export { compileGlobs, matchesGlob } from "./globs.ts";
export { fetchLfs } from "./lfs/fetch.ts";
export {
  distinctPointers,
  isContentOf,
  type LfsContent,
  type LfsFile,
  lfsFilesAt,
  lfsKey,
  type LfsPointer,
  parsePointer,
  type Pointing,
  pointersAddedBy,
  usesLfs,
} from "./lfs/pointers.ts";
export { storedLfs } from "./lfs/stored.ts";
export { findLfsOnForge, uploadLfs } from "./lfs/upload.ts";
export { isAncestor, mergeBases, mergeTrees, unresolvedIn } from "./merge.ts";
export { gitBytes, readObjects } from "./objects.ts";
export { changedAmong, withFilesOf, withoutOverlay } from "./overlay.ts";
export { hasCommit, listTree, packOf, readFileAt } from "./read.ts";
export { type Rebuilt, takeBase, takeBranch, takeMerge } from "./rebuild.ts";
export { changedReferences } from "./referenced.ts";
export { type GitRemote, remoteEnvironment } from "./remote.ts";
export { cleanCommits, squashCommits } from "./rewrite.ts";
export { git, gitFault, tryGit } from "./run-git.ts";
export { gatherSubmodules, type HomeForge, type Submodule, type Submodules } from "./submodules/index.ts";
export { changedTests, withTestFiles } from "./test-files.ts";
export { type ForgeRemote, tryTransfer, withBackoff } from "./transfer.ts";
