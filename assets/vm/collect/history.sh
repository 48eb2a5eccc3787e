# Takes the agent's commits out of its `.git`, as far as they can be read, and decides which of them are its work.

theirs=$own/theirs
# The commits that have been taken.
whole=
# A commit that is known to build on `start`.
builder=$start

in_theirs() {
  GIT_DIR=$theirs git "$@"
}

is_ancestor() {
  [ "$1" = "$2" ] || git merge-base --is-ancestor "$1" "$2"
}

tree_of() {
  git rev-parse "$1^{tree}"
}

copy_objects() {
  printf '%s\n^%s\n' "$1" "$start" | in_theirs pack-objects --revs --stdout --quiet | git index-pack --stdin --strict
}

# Succeeds if the commit is whole, and passes the checks that its bundle will meet.
take_commit() {
  case $1 in '' | *[!0-9a-f]*) return 1 ;; esac
  case " $base $start $whole " in *" $1 "*) return 0 ;; esac
  { git cat-file -e "$1^{commit}" 2>/dev/null || attempt copy_objects "$1"; } && whole="$whole $1"
}

# The agent's refs, index and objects, without its settings, hooks, grafts and locks.
open_their_repository() {
  new_repository "$theirs"
  if [ -d .git/objects ]; then printf '%s\n' "$workspace/.git/objects" >>"$theirs/objects/info/alternates"; fi
  set --
  for part in .git/HEAD .git/refs .git/packed-refs .git/index .git/sharedindex.*; do
    if [ -e "$part" ]; then set -- "$@" "$part"; fi
  done
  if [ $# -gt 0 ]; then attempt cp -RL "$@" "$theirs" || true; fi
  if [ -e "$theirs/refs/replace" ]; then rm -rf "$theirs/refs/replace"; fi
}

# Prints nothing if it has no commit. Without a sound HEAD, git does not take the folder for a repository at all.
their_head() {
  if in_theirs rev-parse --quiet --verify HEAD 2>/dev/null || in_theirs rev-parse --git-dir >/dev/null 2>&1; then return; fi
  rm -rf "$theirs/HEAD"
  echo 'ref: refs/heads/forgehand-work' >"$theirs/HEAD"
  in_theirs rev-parse --quiet --verify HEAD || true
}

# Sets `work` to the branch that the agent began on, and `has_other_branches` if one is elsewhere than the base or HEAD.
take_branches() {
  work=$start has_other_branches=
  in_theirs for-each-ref --count=50 --format='%(objectname) %(refname)' refs/heads >"$own/branches" || true
  while read -r commit ref; do
    take_commit "$commit" || continue
    printf '%s %s\n' "$commit" "$ref" >>"$own/packed-refs"
    if [ "$ref" = refs/heads/forgehand-work ]; then work=$commit; fi
    case $commit in "$base" | "$last_head") ;; *) has_other_branches=yes ;; esac
  done <"$own/branches"
}

# Sets `head` to the commit that the files were checked out from, `head_tree` to its tree, and `staged` to the tree of the
# agent's index. `may_conflict` is set if no tree could be made of that.
take_history() {
  open_their_repository
  named=$(their_head)
  if take_commit "$named"; then last_head=$named; else last_head=$start; fi
  take_branches

  head=$last_head
  # A history that was begun anew says nothing of which files are tracked.
  if [ -z "$named" ] || { ! builds_on_start && ! git merge-base "$start" "$head" >/dev/null; }; then
    head=$start
    rm -f "$theirs/index"
  fi

  head_tree=$(tree_of "$head")
  staged=$head_tree may_conflict=
  [ -f "$theirs/index" ] || return 0
  if ! index=$(in_theirs write-tree 2>/dev/null); then
    may_conflict=yes
  elif [ "$index" != "$staged" ] && [ -n "$(in_theirs ls-files | head -n 1)" ] &&
    take_commit "$(in_theirs commit-tree -p "$head" -m Staged "$index")"; then
    staged=$index
  fi
}

# carry FROM TO ONTO: sets `tree` to ONTO with what changed between FROM and TO. Where those clash, ONTO wins.
carry() {
  rm -f "$own/index"
  git read-tree -i -m --aggressive "$1" "$3" "$2"
  git ls-files --unmerged | awk -F '\t' '
    { split($1, field, " "); paths[$2] = 1; mode[$2, field[3]] = field[1]; id[$2, field[3]] = field[2] }
    function side(path, stage) { return (path, stage) in id ? id[path, stage] : "-" }
    END { for (path in paths) print mode[path, 2] + 0, side(path, 1), side(path, 2), side(path, 3) "\t" path }
  ' >"$own/clashes"
  while IFS=$tab read -r sides path; do
    # shellcheck disable=SC2086 # Splits it into its four words.
    set -- $sides
    if ! merged=$(merge_blobs "$2" "$3" "$4"); then
      merged=$3
      printf '%s\n' "$path" | name clash
    fi
    printf '0 %s\t%s\n' "$start" "$path"
    if [ "$merged" != - ]; then printf '%s %s\t%s\n' "$1" "$merged" "$path"; fi
  done <"$own/clashes" >"$own/entries"
  git update-index --index-info <"$own/entries"
  tree=$(git write-tree)
}

merge_blobs() {
  for blob; do git cat-file blob "$blob" >"$own/blob-$blob" 2>/dev/null || return; done
  git merge-file -q "$own/blob-$2" "$own/blob-$1" "$own/blob-$3" && git hash-object -w --no-filters "$own/blob-$2"
}

# False if every branch is at `head`, or at a base that it builds on.
has_branches_beside_head() {
  [ -n "$has_other_branches" ] || [ "$head" != "$last_head" ] || ! builds_on_start
}

builds_on_start() {
  [ "$head" = "$builder" ] || { is_ancestor "$start" "$head" && builder=$head; }
}

# The newest commit of the work need not be checked out: what is uncommitted then goes on top of it.
move_to_newest_work() {
  from=$head newest=
  if [ -d .git/rebase-merge ] || [ -d .git/rebase-apply ]; then
    newest=$(cat .git/rebase-merge/orig-head .git/rebase-apply/orig-head 2>/dev/null) || true
  fi
  if take_commit "$newest"; then
    # A rebase that was left half done has replayed only some of the commits.
    from=$(git merge-base "$head" "$newest") || from=$start
  elif [ "$work" != "$start" ] && [ "$work" != "$head" ] && is_ancestor "$head" "$work"; then
    newest=$work
  elif has_branches_beside_head && is_ancestor "$head" "$start"; then
    newest=$(git for-each-ref --contains "$start" --no-merged "$head" --sort=-committerdate --count=1 \
      --format='%(objectname)' refs/heads)
  else
    newest=
  fi
  if [ -n "$newest" ]; then
    carry "$from" "$tree" "$newest"
    head=$newest
    head_tree=$(tree_of "$head")
  fi
}

# The tree of a stash, with its untracked files and without the changes of setup that went into it.
tree_of_stash() {
  git read-tree "$1"
  if git cat-file -e "$1^3" 2>/dev/null; then git ls-tree -r "$1^3" | git update-index --index-info; fi
  git ls-tree -r "$1^" | awk -F '\t' 'FILENAME != "-" { setup[$0] = 1; next } $2 in setup' "$before/changed" - |
    git update-index --index-info
  git write-tree
}

# A stash is the work if there is no other, as when a run is ended while the agent tries something without its changes.
take_stashes() {
  [ -e .git/logs/refs/stash ] || [ -d .git/rebase-merge ] || [ -d .git/rebase-apply ] || return 0
  stashes=$(cut -d ' ' -f 2 .git/logs/refs/stash .git/rebase-*/autostash 2>/dev/null | tail -n 10 | sed -n '1!G;h;$p')
  for stash in $stashes; do
    take_commit "$stash" || continue
    stashed=$(tree_of_stash "$stash")
    if [ "$tree" = "$(tree_of "$start")" ]; then
      carry "$stash^" "$stashed" "$tree"
    else
      git diff-tree -r --name-only "$stash^" "$stashed" >"$own/stashed"
      git diff-tree -r --name-only "$tree" "$stashed" | among "$own/stashed" | name stash
    fi
  done
}

# Succeeds if a commit recorded a nested repository as a submodule that the work does not have. No push takes that.
has_passing_submodule() {
  [ "$head" != "$start" ] || return 1
  recorded=$(git rev-list "$start..$head" | git diff-tree --stdin -r -m | grep '^:[0-7]* 160000') || return 1
  git ls-tree -r -d "$tree" | grep '^160000' | cut -f 2 >"$own/pointers"
  [ -n "$(printf '%s\n' "$recorded" | cut -f 2 | except "$own/pointers")" ]
}
