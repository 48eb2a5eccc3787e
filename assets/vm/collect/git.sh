# Forgehand reads a workspace through repositories of its own, so nothing that was done to `.git` changes what it finds.
# Lists of paths have one a line, quoted as git quotes them. Most are empty in most runs, and a pull request waits for every
# process that is started here, so each step first asks the shell whether it has anything to do.

export LC_ALL=C GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 GIT_WORK_TREE="$workspace" GIT_LITERAL_PATHSPECS=1
before=$out/before
own=$out/collecting
tab='	'
newline='
'

# As `cat`, for a few lines, without a process.
print_lines() {
  while IFS= read -r line || [ -n "$line" ]; do printf '%s\n' "$line"; done <"$1"
}

# copy_list FROM TO
copy_list() {
  if [ -s "$1" ]; then cp "$1" "$2"; else : >"$2"; fi
}

# new_repository FOLDER: it has the commits up to `start`, and the settings that the checkout was made with.
new_repository() {
  if [ -e "$1" ] || [ -L "$1" ]; then rm -rf "$1"; fi
  mkdir -p "$1/objects/info" "$1/objects/pack" "$1/refs" "$1/info"
  echo "$start" >"$1/HEAD"
  { print_lines "$given/git-alternates" && printf '%s\n' "$given/objects"; } >"$1/objects/info/alternates"
  print_lines "$given/git-config" >"$1/config"
  printf '[core]\n\tquotePath = false\n\tprotectHFS = true\n\tsafecrlf = false\n' >>"$1/config"
  copy_list "$given/git-attributes" "$1/info/attributes"
}

# Has a repository take files byte for byte, whatever `.gitattributes` says. Only those of LFS still become pointers.
without_conversions() {
  echo '* -text -ident -working-tree-encoding' >"$1/info/attributes"
}

# For a command that the state of the workspace may defeat. A fault of the disk's ends the stage, which is then repeated.
attempt() {
  said=$("$@" 2>&1) && return
  printf '%s\n' "$said" | tail -n 20 >&2
  case $said in *'No space left'* | *'uota exceeded'* | *'Input/output error'* | *'Read-only file'*) exit 1 ;; esac
  return 1
}

# except FILE…: the lines of standard input that none of the files has.
except() {
  awk 'BEGIN { for (i = 1; i < ARGC; i++) while ((getline line <ARGV[i]) > 0) has[line] = 1; ARGC = 1 } !($0 in has)' "$@"
}

# among FILE: the lines of standard input that the file has.
among() {
  awk 'BEGIN { while ((getline line <ARGV[1]) > 0) has[line] = 1; ARGC = 1 } $0 in has' "$1"
}

# Turns unquoted paths into patterns that ignore them.
as_patterns() {
  sed 's/[[*\\ ]/\\&/g; s|^|/|'
}

# Git does not look into a repository within this one, unless the index has a file there. `git add` drops that again.
open_nested_repositories() {
  for depth in 1 2 3 4 5 6 7 8; do
    others=$(git "$@" ls-files --others --exclude-standard) || true
    case $others$newline in */"$newline"* | */\""$newline"*) ;; *) return 0 ;; esac
    nested=$(printf '%s\n' "$others" | sed -n 's|/\("\{0,1\}\)$|/.forgehand-none\1|p')
    empty=$(git hash-object -w --stdin </dev/null)
    printf '%s\n' "$nested" | sed "s/^/100644 $empty$tab/" | git update-index --index-info
  done
}

# What `.gitignore` keeps out, unquoted. A folder that it names stands for all that is in it.
list_ignored() {
  git --no-optional-locks status --porcelain -z --no-renames --ignored=matching --ignore-submodules=all |
    tr '\n\000' '?\n' | sed -n 's/^!! //p'
}
