# A pull request holds a submodule's pointer, and nothing that is done inside it.

# in_submodules COMMAND…: runs it for each submodule, in a repository of Forgehand's own. It sets `folder`, `pinned` to
# the commit that was checked out there, and `at` to the one that is now.
in_submodules() {
  [ -f "$given/submodules" ] || return 0
  while IFS=$tab read -r pinned cache_name folder; do
    new_repository "$out/submodule"
    printf '%s\n' "$(cat "$given/git-alternates")/modules/$cache_name/objects" >>"$out/submodule/objects/info/alternates"
    at=$(GIT_DIR=$folder/.git git rev-parse --quiet --verify HEAD 2>/dev/null) || at=$pinned
    "$@" </dev/null
  done <"$given/submodules"
  rm -rf "$out/submodule"
}

submodule_git() {
  (cd "./$folder" && GIT_DIR=$out/submodule GIT_WORK_TREE=. FORGEHAND_LFS_PART=submodules git "$@") 2>/dev/null
}

# A line that changes with the files in the submodule's folder, as far as they differ from its commit.
describe_submodule() {
  sum=$({
    submodule_git read-tree "$at" || true
    submodule_git ls-files --others --exclude-standard || true
    submodule_git diff --ignore-submodules=all || true
  } | cksum)
  printf '%s\t%s\n' "$sum" "$folder"
}

# Lists it if it is at a commit that was made here, or at one that the work does not point to.
list_if_adrift() {
  [ "$at" != "$pinned" ] || return 0
  if [ "$at" != "$(git rev-parse --quiet --verify "$tree:$folder")" ] || ! submodule_git cat-file -e "$at"; then
    printf '%s\n' "$folder"
  fi
}

name_changed_submodules() {
  [ -f "$given/submodules" ] || return 0
  {
    in_submodules describe_submodule | except "$before/submodules" | cut -f 2-
    in_submodules list_if_adrift
  } | name submodule
}
