# Takes the agent's commits out of its `.git`, as far as they can be read, and decides which of them are its work.

theirs=$own/theirs

in_theirs() {
  GIT_DIR=$theirs git "$@"
}

is_ancestor() {
  git merge-base --is-ancestor "$1" "$2"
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
  git cat-file -e "$1^{commit}" 2>/dev/null || attempt copy_objects "$1"
}

# The agent's refs, index and objects, without its settings, hooks, grafts and locks.
open_their_repository() {
  new_repository "$theirs"
  if [ -d .git/objects ]; then printf '%s\n' "$workspace/.git/objects" >>"$theirs/objects/info/alternates"; fi
  for part in .git/HEAD .git/refs .git/packed-refs .git/index .git/sharedindex.*; do
    if [ -e "$part" ]; then attempt cp -RL "$part" "$theirs" || true; fi
  done
  rm -rf "$theirs/refs/replace"
  if ! in_theirs rev-parse --git-dir >/dev/null 2>&1; then
    rm -rf "$theirs/HEAD"
    echo 'ref: refs/heads/forgehand-work' >"$theirs/HEAD"
  fi
}

# Sets `head` to the commit that the files were checked out from, and `staged` to the tree of the agent's index.
take_history() {
  open_their_repository
  in_theirs for-each-ref --count=50 --format='%(objectname) %(refname)' refs/heads >"$own/branches" || true
  while read -r commit ref; do
    if take_commit "$commit"; then git update-ref "$ref" "$commit"; fi
  done <"$own/branches"

  last_head=$(in_theirs rev-parse --quiet --verify HEAD) && take_commit "$last_head" || last_head=$start
  head=$last_head
  # A history that was begun anew says nothing of which files are tracked.
  if ! git merge-base "$start" "$head" >/dev/null || ! in_theirs rev-parse --quiet --verify HEAD >/dev/null; then
    head=$start
    rm -f "$theirs/index"
  fi

  staged=$(tree_of "$head")
  [ -f "$theirs/index" ] && [ -n "$(in_theirs ls-files | head -n 1)" ] || return 0
  if index=$(in_theirs write-tree 2>/dev/null) && [ "$index" != "$staged" ] &&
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

# The newest commit of the work need not be checked out: what is uncommitted then goes on top of it.
move_to_newest_work() {
  from=$head
  work=$(git rev-parse --quiet --verify refs/heads/forgehand-work) || work=$start
  newest=$(cat .git/rebase-merge/orig-head .git/rebase-apply/orig-head 2>/dev/null) || true
  if take_commit "$newest"; then
    # A rebase that was left half done has replayed only some of the commits.
    from=$(git merge-base "$head" "$newest") || from=$start
  elif [ "$work" != "$start" ] && [ "$work" != "$head" ] && is_ancestor "$head" "$work"; then
    newest=$work
  elif is_ancestor "$head" "$start"; then
    newest=$(git for-each-ref --contains "$start" --no-merged "$head" --sort=-committerdate --count=1 \
      --format='%(objectname)' refs/heads)
  else
    newest=
  fi
  if [ -n "$newest" ]; then
    carry "$from" "$tree" "$newest"
    head=$newest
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
  git ls-tree -r -d "$tree" | grep '^160000' | cut -f 2 >"$own/pointers"
  [ -n "$(git rev-list "$start..$head" | git diff-tree --stdin -r -m | grep '^:[0-7]* 160000' | cut -f 2 |
    except "$own/pointers")" ]
}
