# The supervisor's part in `install`. It builds in `box/install`, a box of its own that holds nothing of the agent's.
# `settings.sh` there sets the `install_` variables, and makes the arguments the command in front of its stage.

builder=$box/install

seconds_left() {
  left=$((deadline - $(date +%s)))
  echo "$((left > 1 ? left : 1))"
}

say() {
  printf '[forgehand] install: %s\n' "$1" >>"$run/log"
}

snapshots() {
  perl "$builder/control/snapshots.pl" "$@" 2>>"$run/log"
}

# Sets `snapshot` to one that is whole, and keeps that from eviction for as long as this run lasts.
find_snapshot() {
  snapshot=$(snapshots find "$install_store" "$run" "$key") && [ -n "$snapshot" ]
}

# The lock belongs to 7, so the kernel frees it however its holder ends.
take_lock() {
  perl -MFcntl=:flock -e 'alarm $ARGV[0]; exit !flock STDIN, LOCK_EX | ($ARGV[0] ? 0 : LOCK_NB)' "$1" <&7
}

# Where the file system has no locks, each run builds for itself.
await_turn() {
  take_lock 0 && return
  say "waiting for another run, which is building the same"
  until take_lock 1; do
    [ $? -gt 128 ] || return 0
    [ -d "$box" ] || exit
    if [ "$(date +%s)" -ge "$deadline" ]; then claim halt.work time; fi
    if [ -f "$run/halt.work" ]; then code=halted; return 1; fi
    # The executor takes this file's growth for a sign of life.
    printf . >>"$box/out/waits"
  done
}

# Runs the commands, and leaves in the builder's workspace only what they made.
build() {
  mkdir -p "$builder/workspace" "$builder/home" || return
  # The run's own commits are in no cache.
  cat "$box"/given/objects/pack/*.pack |
    sh "$builder/control/check-out.sh" "$run" box/install "$install_branch" "$install_base" "$install_commit" \
      "$install_cache" "$install_objects" >>"$run/log" 2>&1 || return
  GIT_CONFIG_GLOBAL=/dev/null git -C "$builder/workspace" ls-files -z --recurse-submodules >"$builder/control/tracked" || return

  run_inside=$inside inside=$install_inside
  stage work "$(seconds_left)" "$@"
  inside=$run_inside
  if [ -f "$run/passed.work" ] && [ "$code" = 0 ]; then code=137; fi
  if [ "$code" != 0 ]; then
    if is_plain_file "$builder/out/step"; then
      echo "install $(head -c 20 "$builder/out/step" | tr -cd 0-9)" >"$box/out/step"
    fi
    return 1
  fi
  code=1
  snapshots strip "$builder" || return
  # Without the sandbox each run has other paths, so the files that name the builder's are rewritten in each copy.
  if [ "$install_sandbox" = no ]; then snapshots note-paths "$builder" "$install_inside"; fi
}

share_snapshot() {
  key=$install_key-$(snapshots toolchain "$builder/control/programs" "$install_path") || return
  if find_snapshot; then say reused; return 0; fi
  (umask 077 && mkdir -p "$install_store") 2>>"$run/log" || return
  {
    await_turn || return
    if find_snapshot; then say reused; return 0; fi
    build "$@" && snapshot=$(snapshots store "$install_store" "$run" "$key" "$builder") || return
  } 7>>"$install_store/$key.lock" || return
  say built
  snapshots evict "$install_store" "$install_max_bytes" || true
}

# Some file systems take the mount, and then cannot make a folder where one was deleted. Unmounting waits for the
# whole disk, so a success is remembered until the machine, bubblewrap or the runs' file system changes.
# shellcheck disable=SC2016 # The inner shell expands it.
can_overlay() {
  tried_on="$(cat /proc/sys/kernel/random/boot_id) $(bwrap --version) $(stat -c %d "$box")"
  [ "$(cat "$install_cache/overlays")" != "$tried_on" ] || return 0
  trial=$builder/trial
  mkdir -p "$trial/lower/folder" "$trial/upper" "$trial/work" &&
    bwrap --unshare-user --uid 1000 --gid 1000 --cap-drop ALL --ro-bind / / \
      --overlay-src "$trial/lower" --overlay "$trial/upper" "$trial/work" "$trial/lower" \
      /bin/sh -c 'rmdir "$0" && mkdir "$0"' "$trial/lower/folder" || return
  echo "$tried_on" >"$install_cache/overlays" || true
}

# The sandbox mounts `layers/snapshot` beneath the run's own folders in every stage, if it is there.
lay_snapshot() {
  snapshots clear-home "$snapshot" "$box" || return
  if [ "$install_sandbox" = yes ] && can_overlay; then
    mkdir -p "$box/layers/workspace" "$box/layers/home" && ln -s "$snapshot" "$box/layers/snapshot"
  else
    snapshots copy "$snapshot" "$box" "$inside"
  fi
}

# An agent whose own work may have broken the commands is told of it, and starts anyway.
hand_failure_to_agent() {
  [ "$code" != halted ] && [ ! -f "$run/passed.work" ] && [ -f "$box/given/setup-failed.md" ] || return
  read -r name number <"$box/out/step"
  [ -f "$builder/given/setup/$number" ] || return
  cp "$builder/given/setup/$number" "$box/given/failed-command" &&
    tail -c 8000 "$run/log" >"$box/given/failed-output" &&
    echo "$code" >"$box/given/failed-code"
}

# Gives the run what `install` made, and takes the time for that from the work's. If it fails, `code` says how.
warm_up() {
  . "$builder/control/settings.sh"
  deadline=$(($(date +%s) + ${work_seconds%.*}))
  code=1
  echo "install 0" >"$box/out/step"
  if [ -n "$install_note" ]; then say "$install_note"; fi
  if [ "$install_commit" = "$install_base" ]; then
    share_snapshot "$@" && lay_snapshot || return
  elif build "$@"; then
    say "built for this run alone"
    snapshot=$builder
    lay_snapshot || return
  else
    hand_failure_to_agent || return
  fi
  if [ -f "$run/halt.work" ]; then code=halted; return 1; fi
  echo start >"$box/out/step"
  work_seconds=$(seconds_left)
}
