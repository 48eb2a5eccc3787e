# watch RUNS: prints a run's id, once, when its folder no longer shows what an executor last saw. It starts no process.
# Standard input has a line for each order:
#
#   watch ID LOG_SIZE WAITS HAS_EXIT PAUSE_MS   what was seen. Only the run's end is told before the pause is over
#   forget ID
#   beat                                        is answered in kind. Without one for a while, this program ends
use Config;

my ($runs) = @ARGV;
my $MAX_SILENCE = 30;
# An agent's last output is followed by its end, and collecting is quick as a rule, so waiting a little saves a turn.
my ($OUTPUT_DELAY, $ENDING_DELAY) = (0.05, 1);

# Perl has no names for inotify_init1, inotify_add_watch and inotify_rm_watch, and their numbers depend on the processor.
my %CALLS = (x86_64 => [294, 254, 255], aarch64 => [26, 27, 28], riscv64 => [26, 27, 28]);
my ($init, $add, $remove) = @{ $^O eq 'linux' && $CALLS{ (split /-/, $Config{archname})[0] } || [] };
# A supervisor that dies closes its lifeline.
my ($IN_MODIFY, $IN_CLOSE_WRITE, $IN_MOVED_TO, $IN_CREATE, $IN_DELETE) = (0x2, 0x8, 0x80, 0x100, 0x200);
my $ENDINGS = $IN_CLOSE_WRITE | $IN_MOVED_TO | $IN_CREATE | $IN_DELETE;
my $events;
undef $events unless $init && open $events, '<&=', syscall $init, 0;

# Every folder is also read this often, in seconds: rarely if the kernel tells of its changes.
my ($SLOW_ROUND, $QUICK_ROUND) = (3, 0.1);

# This clock is the sum of the waits, so it needs no module and never jumps.
my ($now, $heard_at, $orders, %watched) = (0, 0, '');
$| = 1;

sub subscribe {
  my ($run, $mask) = @_;
  my $folder = "$run->{folder}";
  $run->{key} = $events ? syscall $add, fileno $events, $folder, $mask : -1;
}

sub forget {
  my $run = delete $watched{ $_[0] } or return;
  syscall $remove, fileno $events, $run->{key} if $run->{key} >= 0;
}

sub has_news {
  my ($run) = @_;
  my $folder = $run->{folder};
  return 1 if -f "$folder/done" || -f "$folder/no-room" || !is_supervised($folder, 1);
  my $has_exit = -f "$folder/exit";
  if (!defined $run->{changed_at}) {
    return 0 if log_size($folder) <= $run->{size} && waits_of($folder) == $run->{waits} && ($run->{has_exit} || !$has_exit);
    $run->{changed_at} = $now;
    # More output is no more news.
    subscribe($run, $ENDINGS);
  }
  my $due = $run->{changed_at} + ($has_exit ? $ENDING_DELAY : $OUTPUT_DELAY);
  $run->{due} = $due > $run->{paused_until} ? $due : $run->{paused_until};
  $now >= $run->{due};
}

sub look {
  my ($id) = @_;
  my $run = $watched{$id};
  if (has_news($run)) {
    forget($id);
    print "$id\n";
    return;
  }
  # On the same beat for all, so that this process wakes once for them.
  my $round = $run->{key} >= 0 ? $SLOW_ROUND : $QUICK_ROUND;
  $run->{next} = $round * (int($now / $round + 0.01) + 1);
  $run->{next} = $run->{due} if defined $run->{due} && $run->{due} < $run->{next};
}

sub obey {
  my ($order, $id, $size, $waits, $has_exit, $pause_ms) = split ' ', $_[0];
  $heard_at = $now;
  return print "beat\n" if $order eq 'beat';
  forget($id);
  return if $order ne 'watch';
  my %seen = (size => $size, waits => $waits, has_exit => $has_exit);
  $watched{$id} = { %seen, folder => "$runs/$id", paused_until => $now + $pause_ms / 1000, next => $now };
  subscribe($watched{$id}, $ENDINGS | $IN_MODIFY);
}

# The key -1 says that the kernel has dropped some.
sub take_events {
  sysread $events, my $bytes, 65536 or return;
  my %is_changed = unpack '(l x8 L/a)*', $bytes;
  for my $run (values %watched) { $run->{next} = $now if exists $is_changed{ $run->{key} } || exists $is_changed{-1} }
}

while ($now - $heard_at < $MAX_SILENCE) {
  my ($wait, $ready) = ($SLOW_ROUND, '');
  for my $id (keys %watched) { look($id) if $watched{$id}{next} <= $now }
  for my $run (values %watched) { $wait = $run->{next} - $now if $run->{next} - $now < $wait }
  vec($ready, fileno $_, 1) = 1 for \*STDIN, $events // ();
  $wait += 0.001;
  my ($found, $left) = select $ready, undef, undef, $wait;
  # Only Linux says how much of the wait is left.
  $now += $found ? $wait - $left : $wait;
  next if $found <= 0;
  take_events() if $events && vec $ready, fileno $events, 1;
  next if !vec $ready, fileno STDIN, 1;
  sysread STDIN, $orders, 65536, length $orders or last;
  obey($1) while $orders =~ s/^(.*)\n//;
}
