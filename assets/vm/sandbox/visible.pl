# What a run needs to see of the machine.

my @SYSTEM_FOLDERS = qw(/usr /bin /sbin /lib /lib32 /lib64 /libx32 /nix/store);

# Started by root, the sandbox reads files as root. So /etc is shown by name, and never whole.
my $SYSTEM_SETTINGS = qr/^(
  hosts|host\.conf|resolv\.conf|nsswitch\.conf|gai\.conf|services|protocols|mime\.types
  |alternatives|ld\.so\..*|ld-musl.*|localtime|timezone|locale\.alias|os-release|debian_version|fonts|terminfo
  |ca-certificates|crypto-policies|java.*|python3.*|perl|php|R
)$/x;
my @CERTIFICATES = qw(ssl/certs ssl/cert.pem ssl/openssl.cnf pki/tls/certs pki/ca-trust);
# Debian's Maven does not start without these. Its settings.xml may hold passwords.
my @MAVEN = qw(maven/m2.conf maven/logging);

# What programs in a `bin` folder need from beside it. The rest may be anybody's, as in `~/.cargo`.
my @BESIDE_BIN = qw(lib lib64 libexec include pyvenv.cfg);
# In a home or its `.local`, these hold a person's keys and histories.
my @BESIDE_SHARED_BIN = qw(conf pkg ssl share src);

sub system_paths {
  return @SYSTEM_FOLDERS, map { "/etc/$_" } @CERTIFICATES, @MAVEN, grep { /$SYSTEM_SETTINGS/ } entries_of('/etc');
}

# A file in an npm package may load any package beside or above its own.
sub packages_around { $_[0] =~ m{^(.*?/node_modules)(?:/|$)} }

sub installation_of {
  my ($folder, $homes) = @_;
  my $parent = parent_of($folder);
  # Version managers such as pyenv and rbenv keep the real programs beside their shims.
  return $folder, map { "$parent/$_" } qw(versions version plugins libexec) if name_of($folder) eq 'shims';
  return packages_around($folder) if name_of($folder) !~ /^s?bin$/;
  my $is_personal = name_of($parent) eq '.local' || grep { $_ eq $parent } @$homes;
  return $folder, packages_around($folder), map { "$parent/$_" } @BESIDE_BIN, $is_personal ? () : @BESIDE_SHARED_BIN;
}

sub program_paths {
  my ($program, $homes) = @_;
  my ($real) = real_paths($program) or return;
  return $program, is_within($real, @SYSTEM_FOLDERS) ? () : installation_of(parent_of($real), $homes);
}

sub stays_in_system {
  my $traced = trace($_[0]) or return 0;
  return !grep { !is_within($_, @SYSTEM_FOLDERS, '/etc/alternatives') } $traced->{real}, keys %{ $traced->{links} };
}

# The links in a folder that may lead out of the system's folders. Following all those in /usr/bin takes thousands of
# system calls, so the answer is kept in the cache, out of the runs' sight, until the folder or an alternative changes.
sub outward_links {
  my ($folder, $cache) = @_;
  my ($device, $inode, $changed) = (stat $folder)[0, 1, 10] or return;
  my @changes = ($changed, (stat '/etc/alternatives')[10]);
  my $file = "$cache/links/$device-$inode";
  my ($stamp, @names) = lines_of($file);
  return map { "$folder/$_" } @names if $stamp eq "@changes";

  @names = grep { !/\n/ && -l "$folder/$_" && !stays_in_system("$folder/$_") } entries_of($folder);
  # Times are in whole seconds, so another change in this second would go unnoticed.
  if (!grep { $_ >= $^T - 1 } @changes) {
    mkdir "$cache/links";
    my $draft;
    open($draft, '>', "$file.$$") && print($draft map { "$_\n" } "@changes", @names) && close($draft) && rename("$file.$$", $file)
      or unlink "$file.$$";
  }
  return map { "$folder/$_" } @names;
}

# rustup's programs only pass each command on to a toolchain in the user's home.
sub rust_toolchains {
  my ($folder, $homes) = @_;
  return -e "$folder/rustup" ? map { ("$_/.rustup/toolchains", "$_/.rustup/settings.toml") } @$homes : ();
}

# The folders on a PATH, with what their programs need and what their links lead to.
sub toolchain_paths {
  my ($path, $homes, $cache) = @_;
  my @listed = grep { m{^/} } split /:/, $path;
  my %folders = map { $_ => 1 } real_paths(@listed);
  return @listed, (map { installation_of($_, $homes), rust_toolchains($_, $homes) } keys %folders),
    map { program_paths($_, $homes) } map { outward_links($_, $cache) } keys %folders;
}

# The agent's program and the files that its arguments name. One that is found on PATH is part of the toolchain.
sub command_paths {
  my ($homes, $program, @arguments) = @_;
  my @named = grep { m{^/} } map { s/^--?[\w-]+=//r } @arguments;
  return $program =~ m{^/} ? program_paths($program, $homes) : (), @named, map { packages_around($_) } real_paths(@named);
}
