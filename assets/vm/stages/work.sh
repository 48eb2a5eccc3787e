# Runs the project's setup, then its checks or the agent. `step` tells the executor how far it came.

step() {
  echo "$*" >"$out/step"
}

# recorded FILE NAME: runs a project's command, copies its output to NAME, and sets `code`.
recorded() {
  mkfifo "$out/$2.pipe" || exit
  tee "$out/$2" <"$out/$2.pipe" &
  copier=$!
  project_command "$1" >"$out/$2.pipe" 2>&1
  code=$?
  # A server that the command left running holds the pipe open, so the wait for the last output is bounded.
  tries=0
  while [ "$tries" -lt 50 ] && kill -0 "$copier" 2>/dev/null; do
    sleep 0.01
    tries=$((tries + 1))
  done
}

# Only an agent that may have broken setup itself is given `setup-failed.md`, and starts in spite of it.
# tell_of_failed_setup COMMAND_FILE OUTPUT_FILE
tell_of_failed_setup() {
  [ -f "$given/setup-failed.md" ] || exit "$code"
  prompt=$out/prompt.md
  {
    cat "$given/prompt.md" "$given/setup-failed.md"
    # ASCII alone, since a CLI may refuse a prompt that is not valid UTF-8.
    { cat "$1"; echo "exit code $code"; tail -c 8000 "$2"; echo; } |
      LC_ALL=C tr -c '\t\n -~' '?' | sed 's/^/    /'
  } >"$prompt"
  echo
  announce "that command exited with $code; the agent is told, and starts anyway"
}

run_setup() {
  [ -f "$given/setup/1" ] || [ -f "$given/has-install" ] || return 0
  number=1
  code=0
  # The supervisor leaves these when `install` has failed on the run's own commit.
  if [ -f "$given/failed-code" ]; then
    read -r code <"$given/failed-code"
    tell_of_failed_setup "$given/failed-command" "$given/failed-output"
  fi
  while [ "$code" -eq 0 ] && [ -f "$given/setup/$number" ]; do
    step setup "$number"
    announce "setup: $(cat "$given/setup/$number")"
    recorded "$given/setup/$number" "setup-$number"
    [ "$code" -eq 0 ] || tell_of_failed_setup "$given/setup/$number" "$out/setup-$number"
    number=$((number + 1))
  done
  echo
  announce "setup is done"
}

# The project's code can write to `check-codes`, so the stage's own exit code says whether a check failed.
run_checks() {
  verdict=0
  step checks
  true >"$out/check-codes"
  number=1
  while [ -f "$given/checks/$number" ]; do
    announce "check: $(cat "$given/checks/$number")"
    recorded "$given/checks/$number" "check-$number"
    echo "$code" >>"$out/check-codes"
    announce "the check exited with $code"
    [ "$code" -eq 0 ] || verdict=120
    number=$((number + 1))
  done
  exit "$verdict"
}

# `agent.sh` sets the agent's variables, and makes its command the arguments. An adapter's `before-agent.sh` may add
# to them, or end the run.
# shellcheck disable=SC2120 # `agent.sh` sets the arguments.
run_agent() {
  # The agent's own PATH may lack it.
  perl=$(command -v perl)
  if [ -f "$given/state" ]; then "$perl" "$given/unpack-state.pl" "$out/state" <"$given/state"; fi
  step missing
  (. "$given/agent.sh" && program=$(command -v "$1") && [ -f "$program" ] && [ -x "$program" ]) || exit 127
  step agent
  (. "$given/agent.sh" && { [ ! -f "$given/before-agent.sh" ] || . "$given/before-agent.sh"; } && exec "$@") <"$prompt"
}

# Stages the change that an earlier run could not hand in. Its commits are dropped, so a file that the agent now removes
# is in none. Where setup has changed the same file, the two cannot both be kept, and setup's changes give way.
restore_change() {
  announce "restoring the change that was too large"
  inherited=$(git bundle unbundle "$given/inherited.bundle" refs/forgehand/work) || return
  git update-index -q --refresh >/dev/null
  git read-tree -m -u "$start" "${inherited%% *}" 2>/dev/null || git read-tree --reset -u "${inherited%% *}"
}

start_bridge || exit
prompt=$given/prompt.md
run_setup
if [ "$writes" = yes ]; then
  (. "$given/collecting.sh"; note_workspace)
  # shellcheck disable=SC2181 # Testing the subshell itself would turn `set -e` off in it.
  [ $? -eq 0 ] || exit 1
  if [ -f "$given/inherited.bundle" ] && ! restore_change; then
    announce "the earlier run's change cannot be restored; retry starts without it"
    exit 1
  fi
fi
if [ -f "$given/agent.sh" ]; then run_agent; else run_checks; fi
