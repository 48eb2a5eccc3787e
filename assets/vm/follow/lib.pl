# Stands in front of `look.pl` and `watch.pl`, which read a run's folder as `../lib.sh` describes it. They load no module,
# since that would take longer than all else that a look does.

# Empty if it cannot be read.
sub start_of {
  -f $_[0] && open my $file, '<', $_[0] or return '';
  sysread $file, my $text, 4096;
  $text // '';
}

sub line_of { start_of($_[0]) =~ /^(.*)\n/ ? $1 : undef }

sub supervisor_of { line_of("$_[0]/salvage-pid") // line_of("$_[0]/pid") // '' }

my $has_proc = -d '/proc/self';

# Its arguments tell the supervisor from a stranger that has the same pid after a restart, and from a zombie, which has
# none. Without /proc it takes a process to read them, so `$is_known` says that an earlier look has done that.
sub is_supervised {
  my ($run, $is_known) = @_;
  my ($pid) = supervisor_of($run) =~ /^(\d+)$/ or return 0;
  return kill 0, $pid if $is_known && !$has_proc;
  my $words = $has_proc ? start_of("/proc/$pid/cmdline") =~ tr/\0/ /r : `ps -ww -o command= -p $pid`;
  index($words, ' supervising:' . ($run =~ s{.*/}{}sr) . ' ') >= 0;
}

sub log_size { -s "$_[0]/log" || 0 }

# Not opened, since a live run could swap it for a pipe.
sub waits_of { lstat("$_[0]/box/out/waits") && -f _ && -s _ || 0 }
