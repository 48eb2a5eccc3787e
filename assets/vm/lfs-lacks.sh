# lfs-lacks FOLDER: standard input has a line "OID SIZE" for each LFS object that a run needs. Prints the ids of those that
# the folder lacks, and deletes what no run has needed for two weeks.
perl -e '
  chdir $ARGV[0] and opendir my $folder, "." or do { print /^(\S+)/, "\n" while <STDIN>; exit 0 };
  while (<STDIN>) {
    my ($oid, $size) = split;
    if (-f $oid && -s _ == $size) { utime undef, undef, $oid } else { print "$oid\n" }
  }
  unlink grep { -f && -M _ > 14 } readdir $folder;
' "$run"
