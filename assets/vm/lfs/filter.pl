# filter BOX: git's `lfs` filter, in its long-running protocol. It needs neither git-lfs nor a network.
# It finds objects in the project's cache, among the item's own, and in `out`, where it puts new ones as lfs-OID.
# In a submodule, FORGEHAND_LFS_PART names the part of the cache that has its objects.
use strict;

my $box = shift;
my $VERSION_LINE = 'version https://git-lfs.github.com/spec/v1';
my $MAX_POINTER_BYTES = 1024;
my $PACKET_BYTES = 65516;
my $draft = "$box/out/lfs-draft-$$";
binmode $_ for *STDIN, *STDOUT;

sub fail { die "forgehand's LFS filter: @_: $!\n" }
END { unlink $draft }

# The checkout is made outside the sandbox, where the folders have other paths.
sub object_folders {
  return @ENV{qw(FORGEHAND_LFS_CACHE FORGEHAND_LFS_OWN)} if $ENV{FORGEHAND_LFS_CACHE};
  open my $alternates, '<', "$box/given/git-alternates" or fail 'the cache is not known';
  chomp(my $objects = <$alternates>);
  return "$objects/lfs", "$box/given/objects/lfs";
}
my $part = $ENV{FORGEHAND_LFS_PART} // '.';
my @prefixes = ((map { "$_/$part/" } object_folders()), "$box/out/lfs-");

sub find_object {
  my ($oid, $size) = @_;
  return (grep { -f && -s _ == $size } map { "$_$oid" } @prefixes)[0];
}

# Undefined at the end of a list or of a file's content.
sub read_packet {
  read(STDIN, my $length, 4) == 4 or exit 0;
  return undef if $length eq '0000';
  read(STDIN, my $packet, hex($length) - 4) == hex($length) - 4 or exit 1;
  return $packet;
}

sub read_list {
  my @lines;
  while (defined(my $line = read_packet())) { push @lines, $line =~ s/\n\z//r }
  return @lines;
}

sub write_packet { printf '%04x%s', length($_[0]) + 4, $_[0] }

sub write_list {
  write_packet("$_\n") for @_;
  local $| = 1;
  print '0000';
}

# Git sends all of a file before it reads. Gives its size, and its text if that is short enough to be a pointer.
sub receive {
  my ($size, $text) = (0, '');
  open my $file, '>:raw', $draft or fail 'a file cannot be made';
  while (defined(my $packet = read_packet())) {
    $size += length $packet;
    $text = $size <= $MAX_POINTER_BYTES ? $text . $packet : '';
    print $file $packet or fail 'a file cannot be written';
  }
  close $file or fail 'a file cannot be written';
  return $size, $text;
}

sub send_file {
  open my $file, '<:raw', $_[0] or fail "$_[0] cannot be read";
  while (read($file, my $piece, $PACKET_BYTES) // fail "$_[0] cannot be read") { write_packet($piece) }
}

# Debian's perl-base has no Digest::SHA.
my $has_digest = eval { require Digest::SHA };

sub digest_of {
  my ($path) = @_;
  return Digest::SHA->new(256)->addfile($path, 'b')->hexdigest if $has_digest;
  open my $sum, '-|', 'sh', '-c', 'sha256sum <"$0"', $path or fail 'sha256sum cannot start';
  return (<$sum> // '') =~ /^([0-9a-f]{64})/ ? $1 : fail 'sha256sum failed';
}

# A pointer whose object is not here stays a pointer.
sub smudge {
  my (undef, $text) = @_;
  my @pointer = $text =~ /\A\Q$VERSION_LINE\E\noid sha256:([0-9a-f]{64})\nsize ([1-9][0-9]*)\n\z/;
  send_file(@pointer && find_object(@pointer) || $draft);
}

sub clean {
  my ($size, $text) = @_;
  return send_file($draft) if $size == 0 || $text =~ m{\Aversion https?://(?:git-lfs\.github\.com|hawser\.github\.com|git-media\.io)/};
  my $oid = digest_of($draft);
  find_object($oid, $size) or rename $draft, "$box/out/lfs-$oid" or fail 'an object cannot be kept';
  write_packet("$VERSION_LINE\noid sha256:$oid\nsize $size\n");
}

read_list();
write_list('git-filter-server', 'version=2');
read_list();
write_list('capability=clean', 'capability=smudge');
while (my @request = read_list()) {
  my @content = receive();
  write_list('status=success');
  if (grep { $_ eq 'command=clean' } @request) { clean(@content) } else { smudge(@content) }
  write_list();
  write_list();
}
