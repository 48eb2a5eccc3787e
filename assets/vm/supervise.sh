# supervise RUN LABEL DRAFT: sees a run through its stages, whether or not Forgehand is up.
trap '' HUP USR1
draft=$2

if [ "$draft" = box ]; then
  claim salvage-pid $$ || exit 0
else
  claim pid $$ || exit 0
  mv "$run/$draft" "$box" || exit 1
fi
: >>"$run/log"
exec >/dev/null 2>&1
cd /

# Sets the times, `limits`, `inside`, `writes` and `has_teardown`. The arguments become the command in front of each stage:
# the sandbox's, if there is one, and then the keeper's.
. "$box/control/settings.sh"

# The keeper is in another process group, so that it is left to end the stage if this one is killed.
apart=
if command -v setsid; then apart=setsid; else set -m; fi
[ -p "$run/lifeline" ] || mkfifo "$run/lifeline" || exit

# It ends with the lifeline. The signal is repeated, because one that comes just before `wait` does not interrupt it.
halt_after() {
  exec <&8 7<&- 8<&- 9>&-
  pause=$1
  until perl -e 'alarm $ARGV[0] + 0.999; <STDIN>' "$pause"; do
    halt "$2" time
    pause=1
  done
}

# Without the sandbox, a process that could not be ended may hold the log's pipe open.
await_pump() {
  tries=0
  while kill -0 "$pump"; do
    tries=$((tries + 1))
    if [ "$tries" -gt 300 ]; then kill -s KILL "$pump"; fi
    sleep 0.01
  done
}

# stage NAME SECONDS COMMAND…: runs one stage to its end or its halt, leaves none of its processes, and sets `code`.
stage() {
  name=$1 seconds=$2
  shift 2
  # Through a pipe, since `>/dev/stderr` would truncate a file, and offsets into the log must hold.
  rm -f "$run/pipe"
  mkfifo "$run/pipe"
  cat "$run/pipe" >>"$run/log" 7<&- &
  pump=$!
  # Only the supervisor may hold 9, the end that is written to. What reads 8 must exit when that closes.
  # shellcheck disable=SC2094 # It is a pipe.
  exec 9<>"$run/lifeline" 8<"$run/lifeline"
  # Bubblewrap's own environment can be read from inside, so it is emptied here and not by bubblewrap.
  set -- env -i "PATH=$PATH" "FORGEHAND_RUN_ID=$id" "$@"
  # Collecting has no limits, so that a run that has passed one keeps its work.
  if [ -n "${limits-}" ] && [ "$name" != collect ] && [ -d /proc/self ]; then
    # shellcheck disable=SC2086 # A list of words.
    set -- perl "$box/control/limits.pl" $limits "passed=$run/passed.$name" -- "$@"
  fi
  $apart "$@" /bin/sh "$inside/given/$name.sh" "$inside" <&8 7<&- 8<&- 9>&- >"$run/pipe" 2>&1 &
  leader=$!
  halt_after "$seconds" "$name" &
  timer=$!

  code=
  trap 'signalled=yes' USR1
  while [ -z "$code" ] && [ ! -f "$run/halt.$name" ]; do
    signalled=
    wait "$leader"
    status=$?
    if [ -z "$signalled" ] || [ "$status" -le 128 ]; then code=$status; fi
  done
  trap '' USR1
  exec 8<&- 9>&-
  # Bubblewrap outlasts its namespace, unless it is killed, which takes the namespace with it.
  end_processes || { [ -n "$code" ] || kill -s KILL "$leader"; end_processes; }
  wait "$leader" "$timer"
  await_pump
  code=${code:-halted}
}

# Tells the executor by a hard link, which can be made on a full disk.
room_pause=1
wait_for_room() {
  ln "$run/pid" "$run/no-room"
  sleep "$room_pause"
  room_pause=$((room_pause < 16 ? room_pause * 2 : 30))
  [ -d "$box" ] || exit
}

record_in_time() {
  until record "$@"; do wait_for_room; done
  if [ -f "$run/no-room" ]; then rm -f "$run/no-room"; fi
}

# lacks_room LOG_FROM. Git deletes what it half wrote, so a disk that is too full for it can still take a small file.
# 64 MiB holds a bundle of the default size and its objects. A quota shows only in the log.
lacks_room() {
  ! record writable yes ||
    [ "$(df -Pk "$run" | awk 'NR == 2 { print $4 }')" -lt 65536 ] ||
    slice "$run/log" "$1" 1000000 | grep -Eq ': (No space left on device|(Disk q|Disc q|Q)uota exceeded)'
}

# Only a second failure with room counts, since room may have been made just after the first.
collect() {
  failures=0
  while [ "$failures" -lt 2 ]; do
    log_from=$(size_of "$run/log")
    stage collect "$collect_seconds" "$@"
    case $code in 0 | halted) return ;; esac
    if lacks_room "$log_from"; then
      failures=0
      wait_for_room
    else
      failures=$((failures + 1))
    fi
  done
}

if [ "$draft" = box ]; then
  end_processes
else
  if [ ! -d "$box/install" ] || { . "$box/install/control/supervise.sh" && warm_up; }; then
    stage work "$work_seconds" "$@"
  fi
  record_in_time exit "$code $(date +%s) $(size_of "$run/log")"
fi
if [ "$writes" = yes ] && [ ! -f "$run/collected" ]; then
  collect "$@"
  # The repository's cache may be to blame. The executor mends that, and then has a salvage try once more.
  case $code in 0 | halted) ;; *) [ "$draft" = box ] || exit ;; esac
  record_in_time collected "$code"
fi
if [ "$has_teardown" = yes ]; then
  stage teardown "$teardown_seconds" "$@"
  if [ "$code" = halted ]; then printf '\n[forgehand] teardown took too long and was ended\n' >>"$run/log"; fi
fi
record_in_time "done" yes
