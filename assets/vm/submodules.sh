# `check-out` runs this in the new workspace, with a call for each submodule behind it. It leaves them as
# `git submodule update --init --recursive` would, so that this command has nothing to fetch.

# skip_submodule PARENT NAME
skip_submodule() {
  git -C "./$1" config "submodule.$2.update" none
}

# supply_submodule PARENT NAME PATH COMMIT URL CACHE_NAME
supply_submodule() (
  set -e
  trap '[ $? -eq 0 ] || rm -f "$module_cache/sound"' EXIT
  module_cache=$cache/objects/modules/$6
  git -C "./$1" config "submodule.$2.url" "$5"
  # Where names ignore letter case, a link can stand in the folder's place and lead out of the workspace.
  top=$(pwd -P)
  cd -P "./$3"
  case $PWD in "$top"/*) ;; *) echo "The submodule $3 lies behind a link." >&2; exit 1 ;; esac

  git init --quiet --template= .
  printf '%s\n' "$module_cache/objects" >.git/objects/info/alternates
  to_box=$(printf '%s\n' "${PWD#"$top"}" | LC_ALL=C sed 's|/[^/]*|../|g')..
  git config filter.lfs.process "FORGEHAND_LFS_PART=submodules perl $to_box/given/lfs.pl $to_box"
  git config filter.lfs.required true
  git update-ref --no-deref HEAD "$4"
  git reset --quiet --hard
  printf '%s\n' "$inside/modules/$6/objects" >.git/objects/info/alternates
)

