# lfs-fill FOLDER: standard input holds LFS objects, each behind a line "OID SIZE". One appears only when it is whole.
set -e
umask 077
mkdir -p "$run"
cd "$run"
exec perl -e '
  my $draft = "draft-$$";
  END { unlink $draft }
  binmode STDIN;
  while (defined(my $line = <STDIN>)) {
    my ($oid, $left) = $line =~ /^([0-9a-f]{64}) ([0-9]+)$/ or die "The LFS objects came garbled\n";
    open my $file, ">:raw", $draft or die "$oid: $!\n";
    while ($left > 0) {
      $left -= read(STDIN, my $piece, $left < 65536 ? $left : 65536) || die "$oid was cut short\n";
      print $file $piece or die "$oid: $!\n";
    }
    close $file and rename $draft, $oid or die "$oid: $!\n";
  }
'
