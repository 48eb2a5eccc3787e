# Names what the work does not hold.

# name KIND: notes the paths on standard input as left out. `finish/left-out.ts` has the kinds.
name() {
  sed "s/^/$1$tab/" >>"$own/left-out"
}

# False if the index has every file and folder, all could be read, and setup made none.
may_lack_files() {
  [ -s "$before/made" ] || [ -n "$(git ls-files --others --directory "$@" 2>&1)" ]
}

name_other_files() {
  may_lack_files || return 0
  list_ignored | except "$before/ignored" | name ignored
  may_lack_files --exclude-standard || return 0

  git ls-files >"$own/taken"
  {
    GIT_DIR=$before git diff-files --ignore-submodules --diff-filter=d --name-only | among "$before/made"
    GIT_DIR=$before git ls-files --others --exclude-standard | grep -v '/"\{0,1\}$' || true
  } | except "$own/taken" "$own/refused" | name setup

  git ls-files --others --directory --exclude-standard 2>/dev/null | except "$before/folders" | head -n 200 >"$own/folders"
  while IFS= read -r folder; do
    if [ ! -d "$folder" ] || git cat-file -e "$start:$folder" 2>/dev/null; then continue; fi
    if [ -z "$(find "./$folder" ! -type d 2>&1 | head -n 1)" ]; then printf '%s\n' "$folder" | name empty; fi
  done <"$own/folders"
  git ls-files --others --exclude-standard 2>&1 >/dev/null |
    sed -n "s/^warning: could not open directory '\(.*\)': .*/\1/p" | name refused
}

# name_if_apart KIND NAME COMMIT: names a commit that has changes which the work lacks.
name_if_apart() {
  for taken in "$head" "$last_head" $(cat .git/MERGE_HEAD 2>/dev/null); do
    if is_ancestor "$3" "$taken" 2>/dev/null; then return; fi
  done
  fork=$(git merge-base "$3" "$head") || fork=$start
  git diff-tree -r --name-only "$fork" "$3" >"$own/apart"
  if [ -n "$(git diff-tree -r --name-only "$tree" "$3" | among "$own/apart")" ]; then printf '%s\n' "$2" | name "$1"; fi
}

name_other_commits() {
  if has_branches_beside_head; then
    git for-each-ref --no-merged "$head" --format='%(objectname) %(refname:short)' refs/heads >"$own/branches"
    while read -r commit branch; do name_if_apart branch "$branch" "$commit"; done <"$own/branches"
  fi
  # Only the reflog remembers commits that were made on no branch.
  grep -qs 'checkout: moving from' .git/logs/HEAD || return 0
  left=$(sed -n 's/.*checkout: moving from \([0-9a-f]\{40,64\}\) to .*/\1/p' .git/logs/HEAD 2>/dev/null | sort -u | head -n 20)
  for commit in $left; do
    if take_commit "$commit" && [ -z "$(git for-each-ref --contains "$commit" refs/heads)" ]; then
      name_if_apart commit "$(git rev-parse --short "$commit")" "$commit"
    fi
  done
}
