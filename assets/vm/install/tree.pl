# Works on what `install` made. That is untrusted, so no link in it is followed. None of its processes is left by now.
use strict;

my @PARTS = qw(workspace home);

sub fail { die "[forgehand] install: @_: $!\n" }

sub names_in {
  opendir my $folder, $_[0] or return;
  return grep { $_ ne '.' && $_ ne '..' } readdir $folder;
}

sub is_folder { lstat $_[0] and -d _ }

sub content_of {
  open my $file, '<', $_[0] or return '';
  local $/;
  return <$file> // '';
}

sub write_file {
  my ($path, $content) = @_;
  my $file;
  open($file, '>', $path) && print($file $content) && close($file) or fail "$path cannot be written";
}

# Calls `visit` with each path and its lstat, a folder before what is in it.
sub walk {
  my ($visit, @ahead) = @_;
  while (defined(my $path = pop @ahead)) {
    my @status = lstat $path or fail "$path cannot be read";
    my $is_folder = -d _;
    $visit->($path, \@status);
    push @ahead, map { "$path/$_" } names_in($path) if $is_folder;
  }
}

# Some package managers leave folders that their owner may not write to.
sub remove_tree {
  system('sh', '-c', 'rm -rf "$0" 2>/dev/null || { chmod -R u+rwx "$0"; rm -rf "$0"; }', $_[0]) == 0;
}

# Takes the commit's own files and `.git` out of the builder's workspace, and the folders that held nothing else.
sub strip {
  my ($builder) = @_;
  my $make_usable = sub {
    my ($path, $status) = @_;
    my $needed = -d _ ? 0700 : -f _ ? 0400 : 0;
    chmod $status->[2] & 07777 | $needed, $path if ($status->[2] & $needed) != $needed;
  };
  walk($make_usable, map { "$builder/$_" } @PARTS);
  remove_tree("$builder/workspace/.git") or fail '.git cannot be removed';

  my %is_folder;
  FILE: for my $file (split /\0/, content_of("$builder/control/tracked")) {
    while ($file =~ m{/}g) {
      my $folder = "$builder/workspace/" . substr $file, 0, pos($file) - 1;
      next FILE unless $is_folder{$folder} //= is_folder($folder);
    }
    unlink "$builder/workspace/$file";
  }
  my @folders = grep { $is_folder{$_} } keys %is_folder;
  # Those of submodules.
  for (grep { lstat } map { "$_/.git" } @folders) { remove_tree($_) or fail "$_ cannot be removed" }
  rmdir for sort { length $b <=> length $a } @folders;
}

# Lists the links and text files that name the builder's own folders, after that path.
sub note_paths {
  my ($builder, $inside) = @_;
  my @naming;
  my $note = sub {
    my ($path) = @_;
    my $text = -l _ ? readlink $path : -f _ && -s _ < 4 * 1024 * 1024 ? content_of($path) : '';
    push @naming, substr $path, length "$builder/" if index($text, "$inside/") >= 0 && index($text, "\0") < 0;
  };
  walk($note, map { "$builder/$_" } @PARTS);
  write_file("$builder/paths", join "\0", $inside, @naming);
}

# The run's HOME begins with the same settings as the builder's did, and would hide what `install` added to them.
sub clear_home {
  my ($from, $to) = @_;
  for my $name (names_in($to)) {
    if (!is_folder("$to/$name")) {
      unlink "$to/$name" if lstat "$from/$name";
    } elsif (is_folder("$from/$name")) {
      clear_home("$from/$name", "$to/$name");
    }
  }
}

# Copies what the run does not have itself, and gives those paths.
sub merge {
  my ($copy, $from, $to) = @_;
  my (@lacking, @copied);
  for my $name (names_in($from)) {
    if (!lstat "$to/$name") {
      push @lacking, $name;
    } elsif (-d _ && is_folder("$from/$name")) {
      push @copied, merge($copy, "$from/$name", "$to/$name");
    }
  }
  while (my @names = splice @lacking, 0, 200) {
    system(@$copy, (map { "$from/$_" } @names), "$to/") == 0 or die "[forgehand] install: its files could not be copied\n";
    push @copied, map { "$to/$_" } @names;
  }
  return @copied;
}

sub rewrite {
  my ($path, $old, $new) = @_;
  my @status = lstat $path or return;
  if (-l _) {
    my $target = readlink($path) =~ s/\Q$old/$new/gr;
    return unlink($path) && symlink($target, $path) || fail "$path cannot be linked";
  }
  my $text = content_of($path) =~ s/\Q$old/$new/gr;
  unlink $path;
  write_file($path, $text);
  chmod $status[2] & 07777, $path;
  utime @status[8, 9], $path;
}

sub copy {
  my ($snapshot, $box, $inside) = @_;
  # BSD's and BusyBox's cp have no --reflink, and macOS's clones with -c.
  my @copy = (qw(cp -pPR), `cp --help 2>&1` =~ /--reflink/ ? '--reflink=auto' : $^O eq 'darwin' ? '-c' : ());
  my %is_copied = map { $_ => 1 } map { merge(\@copy, "$snapshot/$_", "$box/$_") } @PARTS;
  my ($built_at, @naming) = split /\0/, content_of("$snapshot/paths");
  for my $path (map { "$box/$_" } @naming) {
    my $top = $path;
    1 while !$is_copied{$top} && $top =~ s{/[^/]*\z}{};
    rewrite($path, "$built_at/", "$inside/") if $is_copied{$top};
  }
}
