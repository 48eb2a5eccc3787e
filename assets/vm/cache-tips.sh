# cache-tips CACHE trust|doubt: the latest commits whose whole history the project's cache holds. The cache is checked first,
# if it is in doubt or has changed since it was known to be sound. Only damaged packs go: running agents borrow the rest.
for folder in "$run/objects" "$run/objects/pack" "$run/tips"; do
  if [ -e "$folder" ] && [ ! -d "$folder" ]; then rm -f "$folder"; fi
done
[ -d "$run/objects/pack" ] || { rm -rf "$run/tips"; exit 0; }
# A fill that met a full disk or a cut connection leaves what it had written.
for draft in "$run"/objects/pack/tmp_*; do
  if [ -f "$draft" ]; then find "$draft" -mmin +60 -exec rm -f {} + 2>/dev/null; fi
done

list_tips() {
  ls -t "$run/tips" 2>/dev/null | head -n 20
}

if [ "$1" = doubt ] || [ ! -f "$run/sound" ] || [ -n "$(find "$run/objects/pack" -newer "$run/sound")" ]; then
  export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 GIT_DIR="$run/checking-$$.git"
  trap 'rm -rf "$GIT_DIR"' EXIT
  # A pack is named by a hash of the same kind as its objects.
  use_format_of "$(ls "$run/objects/pack" | sed -n 's/^pack-\(.*\)\.idx$/\1/p' | head -n 1)"
  git init --quiet --bare --template= || exit
  for index in "$run"/objects/pack/pack-*.idx; do
    if [ -e "$index" ] && ! git verify-pack "$index" 2>/dev/null; then rm -f "${index%.idx}".*; fi
  done
  if ! list_tips | GIT_OBJECT_DIRECTORY=$run/objects git rev-list --quiet --objects --stdin 2>/dev/null; then
    rm -rf "$run/tips"
  fi
  : >"$run/sound"
fi
list_tips
