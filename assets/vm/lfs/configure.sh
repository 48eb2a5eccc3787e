# Stands in front of `check-out.sh`, behind a line that sets `lfs_filter` to the text of `filter.pl`.

# configure_lfs CACHE: gives the workspace the `lfs` filter. Git starts it only for a file whose attributes ask for it.
configure_lfs() {
  printf '%s' "$lfs_filter" >../given/lfs.pl
  # Git starts a filter at the top of the work tree, which may be a further one.
  # shellcheck disable=SC2016 # Git's shell expands them.
  lfs_command='box=..; [ -f ../given/lfs.pl ] || box=$(git rev-parse --git-common-dir)/../..; exec perl \"$box/given/lfs.pl\" \"$box\"'
  printf '[filter "lfs"]\n\tprocess = "%s"\n\trequired = true\n' "$lfs_command" >>../given/git-config
  [ -d ../out ] || mkdir ../out
  # The box in which `install` runs lies within the run's.
  export FORGEHAND_LFS_CACHE="$1/objects/lfs" FORGEHAND_LFS_OWN="${draft%/install}/given/objects/lfs"
}
