# check-out RUN DRAFT BRANCH BASE START CACHE INSIDE: the workspace borrows BASE's history from the project's cache, whose
# objects the stages see at INSIDE. If START is not BASE, standard input is a pack with what lies between them.
# No agent has touched this workspace yet, so git may run in it outside the sandbox.
set -e
draft=$run/$1 branch=$2 base=$3 start=$4 cache=$5 inside=$6
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
# The cache may be to blame for a failure, so the next try checks it.
trap '[ $? -eq 0 ] || rm -f "$cache/sound"' EXIT

# Files that were committed in another form than `.gitattributes` asks for look changed as soon as they are checked out,
# and `git commit -a` would rewrite them. They are checked out and committed byte for byte instead.
exempt_misfits() (
  export GIT_INDEX_FILE="$PWD/.git/trial-index" LC_ALL=C
  git read-tree "$start"
  git update-index -q --refresh >/dev/null 2>&1 || true
  git diff-files -z --name-only | tr -c 'A-Za-z0-9/._\000-' '?' | tr '\000' '\n' | sed 's|^|/|' >.git/misfits
  if [ "$(wc -l <.git/misfits)" -gt 1000 ]; then echo '*' >.git/misfits; fi
  sed 's/$/ -text -ident -working-tree-encoding/; /^\//s/$/ -filter/' .git/misfits >../given/git-attributes
  rm .git/misfits "$GIT_INDEX_FILE"
)

cd "$draft/workspace"
use_format_of "$base"
git init --quiet --template= .
mkdir -p .git/info .git/hooks .git/objects/info ../given/objects/pack
printf '[user]\n\tname = Forgehand\n\temail = forgehand@localhost\n[gc]\n\tauto = 0\n' >../home/.gitconfig
if [ -f ../given/git-user ]; then cat ../given/git-user >>../home/.gitconfig; fi
cat .git/config ../home/.gitconfig >../given/git-config
configure_lfs "$cache"
cp ../given/git-config .git/config
printf '%s\n' "$cache/objects" >.git/objects/info/alternates
if [ "$start" != "$base" ]; then
  git index-pack --stdin >/dev/null
  # Collecting needs the earlier work even if `.git` is gone by then.
  cp .git/objects/pack/* ../given/objects/pack
fi

# Not `git checkout`, which succeeds without the files that it cannot read.
git symbolic-ref HEAD refs/heads/forgehand-work
git update-ref "refs/heads/$branch" "$base"
git reset --quiet --hard "$start"
: >../given/git-attributes
if [ -n "$(git ls-files -- '*.gitattributes')" ]; then exempt_misfits; fi
if [ -s ../given/git-attributes ]; then
  cp ../given/git-attributes .git/info/attributes
  rm .git/index
  git reset --quiet --hard "$start"
fi
printf '%s\n' "$inside" >../given/git-alternates
cp ../given/git-alternates .git/objects/info/alternates
if [ -f ../control/submodules.sh ]; then . ../control/submodules.sh; fi
