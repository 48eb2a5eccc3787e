# Makes a tree of the workspace's files.

# The agent's own files can be made readable again. Those of another user, as a container leaves them, cannot.
make_readable() {
  find . \( -type d ! -perm -500 -exec chmod u+rx {} \; \) -o \( -type f ! -perm -400 -exec chmod u+r {} \; \) \
    2>/dev/null || true
}

# Gives conflicts that were left unresolved the label by which the publisher refuses them, and asks for a repair.
mark_conflicts() {
  [ -n "$may_conflict" ] || return 0
  in_theirs ls-files -z --unmerged 2>/dev/null | tr '\n\000' '?\n' | cut -f 2- | uniq >"$own/unmerged"
  while IFS= read -r path; do
    if [ -f "$path" ] && [ ! -L "$path" ] && grep -q '^<<<<<<<' "./$path"; then
      sed 's/^\(<<<<<<<*\) .*/\1 this pull request/' "./$path" >"$own/marked"
      git hash-object -w --path="$path" "$own/marked" >"$own/marked-id"
      if [ -x "$path" ]; then mode=100755; else mode=100644; fi
      git update-index --add --cacheinfo "$mode" "$(cat "$own/marked-id")" "$path"
    fi
  done <"$own/unmerged"
}

# Files that the agent's git checked out under these settings are only unchanged under the same.
follow_their_settings() {
  grep -Eiqs 'autocrlf|symlinks' .git/config || return 0
  for key in core.autocrlf core.symlinks; do
    value=$(git config --file .git/config --type=bool --get "$key" 2>/dev/null) || continue
    git config "$key" "$value"
  done
}

# What is in the workspace without being the agent's: what setup made or found ignored, and further work trees.
write_exclusions() {
  : >"$own/worktrees"
  if [ -d .git/worktrees ]; then list_worktrees; fi
  if [ -s "$before/ignored" ] || [ -s "$own/worktrees" ]; then
    head -n 2000 "$before/ignored" | cat - "$own/worktrees" | as_patterns | cat - "$before/patterns" >"$own/exclusions"
  else
    copy_list "$before/patterns" "$own/exclusions"
  fi
}

list_worktrees() {
  cat .git/worktrees/*/gitdir 2>/dev/null |
    top="$(pwd -P)/" awk 'index($0, ENVIRON["top"]) == 1 { print substr($0, length(ENVIRON["top"]) + 1) }' |
    sed 's|\.git$||' >"$own/worktrees"
  while IFS= read -r folder; do
    if [ -d "$folder" ]; then printf '%s\n' "$folder" | name worktree; fi
  done <"$own/worktrees"
}

# update_index LIST OPTION…
update_index() {
  list=$own/$1
  shift
  if [ -s "$list" ]; then git update-index "$@" <"$list"; fi
}

# Starts the index from the agent's, and decides which of its entries the files on disk have no say in.
prepare_index() {
  git read-tree "$staged"
  git ls-tree -r "$start" >"$own/start"
  git ls-tree -r "$staged" >"$own/staged"
  if [ -e .gitmodules ]; then
    git config --file .gitmodules --get-regexp '\.path$' 2>/dev/null | sed 's/^submodule\..*\.path //'
  fi >"$own/submodules"
  : >"$own/sparse"
  if [ -f .git/info/sparse-checkout ]; then
    in_theirs ls-files -t 2>/dev/null | sed -n 's/^S //p' >"$own/skipped"
    git ls-files --deleted | among "$own/skipped" >"$own/sparse"
  fi
  # While the agent's git ignores what setup made, only a deliberate `git add -f` stages any of it.
  is_deliberate=1
  if [ -s "$before/patterns" ] && [ -n "$(except .git/info/exclude <"$before/patterns")" ]; then is_deliberate=0; fi

  (cd "$own" && : >entries && : >held && : >undone && : >unwanted && awk -F '\t' -v is_deliberate=$is_deliberate -v none="0 $start" '
    FILENAME == "start" { start[$2] = $1; next }
    FILENAME == "staged" { staged[$2] = $1; next }
    { list[FILENAME, $0] = 1 }
    FILENAME == "../before/made" && !(is_deliberate && $0 in staged) { print >"unwanted" }
    FILENAME == "sparse" { print >"held" }
    FILENAME == "untouched" {
      was = $0 in start ? start[$0] : none
      is = $0 in staged ? staged[$0] : none
      if (was != is && ("by-setup", $0) in list) { print was "\t" $0 >"entries"; print >"undone"; is = was }
      if (was == is && was != none && was !~ /^160000/) print >"held"
    }
    END {
      for (path in staged) if (staged[path] ~ /^160000/) {
        if (("submodules", path) in list || path in start && start[path] ~ /^160000/) print path >"held"
        else print none "\t" path >"entries"
      }
    }' start staged submodules sparse by-setup ../before/made untouched)
  update_index entries --index-info
  update_index held --assume-unchanged --stdin
  if [ -s "$own/undone" ]; then name undone <"$own/undone"; fi
  # A file that a repository has replaced would hide it.
  differing=$(git diff-files) || true
  case $differing in *' 000000 '* | *' 160000 '*) ;; *) return 0 ;; esac
  printf '%s\n' "$differing" | awk -F '\t' '$1 ~ /^:[0-7]+ (000000|160000)/ { print $2 }' >"$own/replaced"
  update_index replaced --force-remove --stdin
}

# One file that git cannot convert as `.gitattributes` says is fatal to all the others. Such a file is taken as it is.
add_one_by_one() {
  new_repository "$own/raw"
  without_conversions "$own/raw"
  # shellcheck disable=SC2016 # The inner shell expands them.
  { git -c core.excludesFile="$own/exclusions" ls-files -z --others --exclude-standard; git diff-files -z --name-only; } |
    xargs -0 sh -c 'for file; do
      git add --force -- "$file" ||
        GIT_INDEX_FILE=$GIT_DIR/index GIT_OBJECT_DIRECTORY=$GIT_DIR/objects GIT_DIR=$GIT_DIR/raw git add --force -- "$file" ||
        { printf %s "$file" | tr "\n" "?"; echo; }
    done' sh >"$own/refused"
  [ ! -s "$own/refused" ]
}

add_files() {
  : >"$own/refused"
  open_nested_repositories -c core.excludesFile="$own/exclusions"
  attempt git -c core.excludesFile="$own/exclusions" add --all --ignore-errors || attempt add_one_by_one || true
  if [ -s "$own/refused" ]; then name refused <"$own/refused"; fi
  # A `!pattern` in `.gitignore` outranks the exclusions.
  update_index unwanted --force-remove --stdin
  # `git add --chmod=+x` does not change the file.
  [ "$head" != "$start" ] || [ "$staged" != "$head_tree" ] || return 0
  git ls-files --stage | awk -F '\t' '
    $1 ~ /^100755/ { executable[side, $2] = 1 }
    side == "now" && ("staged", $2) in executable && !(("start", $2) in executable) && /^100644/ { sub(/^100644/, "100755"); print }
  ' side=start "$own/start" side=staged "$own/staged" side=now - >"$own/executable"
  update_index executable --index-info
}

# Sets `tree`. It needs `take_history` and `compare_with_before`.
take_files() {
  if [ -f "$before/info/exclude" ]; then cp "$before/info/exclude" "$own/info/exclude"; fi
  follow_their_settings
  write_exclusions
  list_changes_by_setup
  prepare_index
  add_files
  separate_from_setup
  mark_conflicts
  name_other_files
  tree=$(git write-tree)
}
