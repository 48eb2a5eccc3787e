# Commits what the agent left uncommitted, and bundles everything since the base. No bundle means nothing was added.
# It changes nothing in the workspace but permissions, so it can be repeated.

rm -rf "$out/bundle" "$out/bundle.lock" "$out/left-out"
if [ -f "$out/step" ]; then
  case $(head -c 20 "$out/step") in start* | install* | setup* | missing*) exit 0 ;; esac
fi
set -e
. "$given/collecting.sh"

commit_on() (
  set -- "$1" "$tree" "$given/commit-message" "$(command -v git)"
  . "$given/project-env.sh"
  "$4" commit-tree -p "$1" -F "$3" "$2"
)

new_repository "$own"
export GIT_DIR="$own"
: >"$own/left-out"
make_readable
take_history
take_files
move_to_newest_work
take_stashes

# Commits up to `start` may be published already, so a rewritten history becomes one commit on top of them.
parent=$head
if ! is_ancestor "$start" "$head" || has_passing_submodule; then parent=$start; fi
name_other_commits
name_changed_submodules
head=$parent
if [ "$tree" != "$(tree_of "$head")" ]; then head=$(commit_on "$head"); fi

if [ "$head" != "$start" ]; then
  git update-ref refs/forgehand/work "$head"
  git bundle create --quiet "$out/bundle" "$base..refs/forgehand/work"
fi
mv "$own/left-out" "$out/left-out"
rm -rf "$own"
