# Notes the workspace as the agent finds it, by which its changes are later told from those of setup and of the checkout:
#
#   index      every file that is not ignored, byte for byte
#   made       those of them that are not tracked
#   changed    the tracked files that setup changed, and `deleted` those that it deleted
#   ignored, folders   what was ignored, and the folders that were not tracked
#   submodules   the state of the files in each
#   patterns   keep what setup made out of the agent's commits
note_workspace() (
  set -e
  new_repository "$before"
  without_conversions "$before"
  if [ -f .git/info/exclude ]; then cp .git/info/exclude "$before/info/exclude"; fi
  GIT_DIR=.git git -c core.quotePath=false diff --name-only --no-renames --ignore-submodules=dirty "$start" >"$before/changed" || true

  # shellcheck disable=SC2030 # It is meant for this subshell only.
  export GIT_DIR="$before"
  git read-tree "$start"
  git ls-files --deleted >"$before/deleted"
  git ls-files --others --directory --exclude-standard >"$before/folders"
  # Whole folders hide an agent's own files in them, so they stand in only for more files than git can match quickly.
  folders=
  if [ "$(git ls-files --others --exclude-standard | wc -l)" -gt 2000 ]; then folders=--directory; fi
  git ls-files -z --others --exclude-standard $folders | tr '\n\000' '?\n' | as_patterns >"$before/patterns"

  open_nested_repositories
  git ls-files --others --exclude-standard >"$before/made"
  attempt git add --update --ignore-errors || true
  # This stores no copies, but gives up at the first file that it cannot read.
  attempt git update-index --add --info-only --stdin <"$before/made" || attempt git add --all --ignore-errors || true
  list_ignored >"$before/ignored"
  in_submodules describe_submodule >"$before/submodules"
  if [ -d .git/info ]; then cat "$before/patterns" >>.git/info/exclude; fi
)

# Lists the files that the agent changed or deleted in `touched`, and those that it did not in `untouched`.
compare_with_before() (
  # shellcheck disable=SC2031 # It is meant for this subshell only.
  export GIT_DIR="$before"
  if [ -e "$before/index.lock" ]; then rm -f "$before/index.lock"; fi
  git update-index -q --ignore-submodules --refresh >/dev/null || [ $? -eq 1 ]
  git diff-files --ignore-submodules --name-only >"$own/touched"
  if [ -s "$own/touched" ]; then git ls-files | except "$own/touched"; else git ls-files; fi >"$own/untouched"
  if [ -s "$before/deleted" ]; then
    export GIT_INDEX_FILE="$own/start-index"
    git read-tree "$start"
    git ls-files --deleted | among "$before/deleted" >>"$own/untouched"
  fi
)

# Lists in `by-setup` the tracked files whose changes by setup are no part of the work. A commit of nothing but such
# changes is meant, as when a lock file had fallen behind.
list_changes_by_setup() {
  : >"$own/by-setup"
  [ -s "$before/changed" ] || return 0
  : >"$own/meant"
  among "$own/untouched" <"$before/changed" >"$own/setups-alone"
  if [ -s "$own/setups-alone" ]; then
    for commit in $(git rev-list --no-merges --max-count=100 "$start..$head"); do
      git diff-tree -r --no-commit-id --name-only "$commit" >"$own/committed"
      if [ -z "$(except "$own/setups-alone" <"$own/committed")" ]; then cat "$own/committed" >>"$own/meant"; fi
    done
  fi
  except "$own/meant" <"$own/setups-alone" >"$own/by-setup"
}

# Takes setup's lines out of the files that both it and the agent changed, if they are other lines than the agent's.
# A lock file is only right as a whole.
separate_from_setup() {
  [ -s "$before/changed" ] || return 0
  among "$own/touched" <"$before/changed" | grep -Eiv '(^|[/._-])(lock|lockfile|sum|shrinkwrap)($|\.)' >"$own/shared" || return 0
  GIT_DIR=$before git ls-files --stage >"$own/after-setup"
  printf '%s\n' "$before/objects" >>"$own/objects/info/alternates"
  git ls-files --stage | awk -F '\t' '
    side == "shared" { shared[$0] = 1 }
    $2 in shared { split($1, field, " "); id[side, $2] = field[side == "start" ? 3 : 2] }
    side == "now" && /^100/ && ("start", $2) in id && ("setup", $2) in id {
      print field[1], id["setup", $2], id["start", $2], field[2] "\t" $2
    }
  ' side=shared "$own/shared" side=start "$own/start" side=setup "$own/after-setup" side=now - >"$own/versions"
  while IFS=$tab read -r sides path; do
    # shellcheck disable=SC2086 # Splits it into its four words.
    set -- $sides
    if merged=$(merge_blobs "$2" "$3" "$4"); then
      printf '%s %s\t%s\n' "$1" "$merged" "$path"
    fi
  done <"$own/versions" | git update-index --index-info
}
