# lfs-made RUN: standard input has a line "OID SIZE" for each pointer that the run's commits bring. Prints those whose
# object the run made. The others' came with its checkout, or are nowhere.
perl -e 'while (<STDIN>) { my ($oid, $size) = split; print if lstat "$ARGV[0]/lfs-$oid" and -f _ and -s _ == $size }' "$box/out"
