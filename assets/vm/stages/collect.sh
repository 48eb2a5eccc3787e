# Commits what the agent left uncommitted, and bundles everything since the base. No bundle means nothing was added.
# It changes nothing in the workspace but permissions, so it can be repeated.

for left in "$out/bundle" "$out/bundle.lock" "$out/left-out"; do
  if [ -e "$left" ] || [ -L "$left" ]; then rm -rf "$left"; fi
done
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
compare_with_before &
comparing=$!
take_history
wait "$comparing"
take_files
move_to_newest_work
take_stashes
name_other_commits
name_changed_submodules

# Commits up to `start` may be published already, so a rewritten history becomes one commit on top of them.
if ! builds_on_start || has_passing_submodule; then head=$start head_tree=$(tree_of "$start"); fi
if [ "$tree" != "$head_tree" ]; then head=$(commit_on "$head"); fi

if [ "$head" != "$start" ]; then
  printf '%s refs/forgehand/work\n' "$head" >>"$own/packed-refs"
  git bundle create --quiet "$out/bundle" "$base..refs/forgehand/work"
fi
mv "$own/left-out" "$out/left-out"
rm -rf "$own"
