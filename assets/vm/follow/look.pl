# look RUN FROM LENGTH: `name value` lines about the run, an empty line, and a slice of its log.
my ($run, $from, $length) = @ARGV;
my $out = "$run/box/out";
my $MAX_SALVAGES = 5;

sub names_in {
  opendir my $folder, $_[0] or return;
  grep { !/^\.\.?\z/ } readdir $folder;
}

# In this order, a supervisor that finishes meanwhile is not taken for dead, and the log of a finished run is whole.
sub state_of_run {
  return 'absent' if !-f "$run/pid";
  my $is_supervised = is_supervised($run);
  return 'done' if -f "$run/done";
  return 'alive' if $is_supervised;
  return 'refused' if supervisor_of($run) eq 'refused';
  my $salvages = grep { /^salvaged\./ } names_in($run);
  $salvages >= $MAX_SALVAGES || !-f "$run/box/control/supervise.sh" ? 'lost' : 'orphaned';
}

my $state = state_of_run();
print "state $state\n";
print "no-room yes\n" if $state eq 'alive' && -f "$run/no-room";
for my $name (qw(exit halt.work passed.work collected)) {
  my $value = -f "$run/$name" ? line_of("$run/$name") : undef;
  print "$name $value\n" if defined $value;
}
if ($state ne 'alive' && -d $out) {
  print 'step ', substr(start_of("$out/step"), 0, 20) =~ tr/a-z0-9 //cdr, "\n" if lstat("$out/step") && -f _;
  print 'has-state ', (grep { -e "$out/state/$_" } names_in("$out/state")) ? 'yes' : 'no', "\n";
}
my $size = log_size($run);
print 'waits ', waits_of($run), "\nsize $size\n\n";

if ($size > $from && $length > 0) {
  open my $log, '<', "$run/log" or die "The log cannot be opened: $!\n";
  my $slice;
  seek($log, $from, 0) && defined read($log, $slice, $length) or die "The log cannot be read: $!\n";
  print $slice;
}
