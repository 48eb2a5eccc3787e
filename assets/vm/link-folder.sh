# link-folder LINKS: makes the folder of the executors' sockets, and clears dead ones away. A socket's path may have only
# about a hundred bytes, so this prints a new short folder, whose `links` leads there. It prints nothing if perl is missing.
perl -MSocket -MFcntl -MErrno -e 1 2>/dev/null || exit 0
set -e
umask 077
mkdir -p "$run"
chmod 700 "$run"
cd "$run"
perl -MSocket -MFcntl -e 'for my $name (@ARGV) {
  socket(my $socket, AF_UNIX, SOCK_STREAM, 0) or die $!;
  fcntl($socket, F_SETFL, O_NONBLOCK);
  unlink $name if !connect($socket, pack_sockaddr_un($name)) && $!{ECONNREFUSED};
}
# A short folder is needed for seconds. An executor that is killed or cut off meanwhile leaves it behind.
for my $short (glob "/tmp/forgehand-link.*") {
  next unless lstat($short) && -d _ && -o _ && -M _ > 1 / 24;
  unlink "$short/links";
  rmdir $short;
}' -- *
short=$(mktemp -d /tmp/forgehand-link.XXXXXX)
ln -s "$run" "$short/links"
printf %s "$short"
