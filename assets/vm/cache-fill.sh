# cache-fill RUN DRAFT CACHE COMMIT: standard input is a pack with what the cache lacks of COMMIT's history.
# The cache is objects alone, with no settings or hooks, so git works on it from a repository made for the purpose.
set -e
cache=$2
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 GIT_DIR="$run/$1/filling.git"
use_format_of "$3"
git init --quiet --bare --template=
[ -d "$cache/objects" ] || rm -rf "$cache/tips"
# The cache may be to blame for a failure, so the next try checks it.
trap '[ $? -eq 0 ] || rm -f "$cache/sound"' EXIT
(umask 077 && mkdir -p "$cache/objects/pack" "$cache/tips")
export GIT_OBJECT_DIRECTORY="$cache/objects"
git index-pack --stdin >/dev/null
: >"$cache/tips/$3"

# Each fill adds a pack, and git slows down with many. No object is dropped, since a running agent may need it.
if [ "$(ls "$cache/objects/pack" | grep -c '\.pack$')" -gt 50 ]; then
  git repack -a -d -q -n --keep-unreachable --no-write-bitmap-index || true
  ls -t "$cache/tips" | tail -n +21 | while read -r tip; do rm -f "$cache/tips/$tip"; done
fi
: >"$cache/sound"
rm -rf "$GIT_DIR"
