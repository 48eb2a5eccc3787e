# Stands in front of every script that runs outside the sandbox. The first argument is a folder, as a rule a run's:
#
#   pid, salvage-pid   who supervises the run; written once, by whoever claims it first
#   salvaged.N         a salvage that was cut short
#   no-room            the work is over, and the supervisor waits for room on the disk
#   log                all output
#   lifeline           a pipe that the supervisor holds open for as long as a stage may run
#   halt.STAGE         why a stage was told to end
#   passed.STAGE       the VM's limit for which a stage was ended
#   exit, collected    how the work and the collecting of commits ended
#   done               nothing runs any more
#   box/control/       the supervisor, its settings, and the repository that the run is for
#   box/given/         prompt, task, messages, commands and variables; read-only in the sandbox
#   box/install/       the box in which the project's `install` runs, if it must
#   box/layers/        a link to the snapshot beneath the workspace and HOME, and overlayfs's own folders
#   box/workspace/, box/home/, box/out/   the agent's to write, so nothing in them is trusted

set -u
# Over SSH, the folder may be given from the user's home, which is where scripts start.
case $1 in /*) run=$1 ;; *) run=$PWD/$1 ;; esac
shift
id=${run##*/}
box=$run/box

# Writes a file so that no reader sees half of it.
record() {
  printf '%s\n' "$2" >"$run/$1.$$" && mv -f "$run/$1.$$" "$run/$1"
}

# As `record`, but only the first caller succeeds.
claim() {
  [ ! -f "$run/$1" ] && printf '%s\n' "$2" >"$run/$1.$$" && ln "$run/$1.$$" "$run/$1" 2>/dev/null
}

# Sets `pid` to the latest supervisor's, and succeeds if it is alive. Its arguments tell it from a stranger that has
# the same pid after a restart, and from a zombie, which has none.
supervised() {
  pid=
  for file in "$run/pid" "$run/salvage-pid"; do
    if [ -f "$file" ]; then read -r pid <"$file"; fi
  done
  case $pid in '' | *[!0-9]*) return 1 ;; esac
  if [ -d /proc/self ]; then
    words=$(tr '\000' ' ' 2>/dev/null <"/proc/$pid/cmdline")
  else
    words=$(ps -ww -o command= -p "$pid")
  fi
  case $words in *" supervising:$id "*) return 0 ;; *) return 1 ;; esac
}

# halt STAGE REASON: has the supervisor end that stage, now or as soon as it starts. The first reason stands.
halt() {
  claim "halt.$1" "$2"
  if supervised; then kill -s USR1 "$pid"; fi
}

is_plain_file() {
  [ -f "$1" ] && [ ! -L "$1" ]
}

# Has `git init` make repositories whose objects are named as this id is.
use_format_of() {
  if [ "${#1}" -eq 64 ]; then export GIT_DEFAULT_HASH=sha256; else export GIT_DEFAULT_HASH=sha1; fi
}

size_of() {
  echo $(($(wc -c <"$1")))
}

# slice FILE FROM LENGTH, in bytes.
slice() {
  if [ "$3" -gt 0 ]; then tail -c "+$(($2 + 1))" "$1" | head -c "$3"; fi
}

# Returns once no process of the latest stage is left, or fails after ten seconds. Call it when the supervisor has let go
# of the lifeline, which has the stage's keeper end them. A pipe that has no reader cannot be opened in this way.
end_processes() {
  perl -MFcntl -e '
    for (1 .. 1000) {
      sysopen my $lifeline, $ARGV[0], O_WRONLY | O_NONBLOCK or exit 0;
      close $lifeline;
      select undef, undef, undef, 0.01;
    }
    exit 1' "$run/lifeline"
}

# Ends the supervisor and the run's processes, writing nothing. A run may be older than this script, so the functions
# in front of its own supervisor are the ones that know how.
end_run() {
  if supervised; then kill -s KILL "$pid"; fi
  [ -f "$box/control/supervise.sh" ] || return 0
  sh -c "$(sed '/^# supervise RUN /,$d' "$box/control/supervise.sh"; echo end_processes)" end-run "$run"
}
