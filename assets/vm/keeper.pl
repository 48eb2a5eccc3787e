# keeper [--leave-daemons] COMMAND…: runs a stage, ends every process that it started, and exits with the stage's code. The stage is cut
# short once standard input closes, which is when the supervisor halts it or dies.
#
# In the sandbox this is the first process of the PID namespace, which nothing can leave. Without one, it ends the
# stage's process group and, on Linux, its own descendants.
use strict;
use POSIX qw(WNOHANG uname);

my $GRACE_SECONDS = 3;
my $PAUSE_SECONDS = 0.01;
my $has_namespace = $$ == 1;
my $leaves_daemons = $ARGV[0] eq '--leave-daemons' && shift;

# Perl has no names for these system calls, and their numbers depend on the processor.
my %CALLS = (x86_64 => [157, 250], aarch64 => [167, 219], riscv64 => [167, 219], ppc64le => [171, 271], s390x => [172, 280]);
my ($PR_SET_DUMPABLE, $PR_SET_CHILD_SUBREAPER, $KEYCTL_JOIN_SESSION_KEYRING) = (4, 36, 1);
my ($prctl, $keyctl) = @{ $^O eq 'linux' && $CALLS{ (uname)[4] } || [] };
if ($prctl && $has_namespace) {
  # The stage has the same user, and must not trace this process or open its files.
  syscall $prctl, $PR_SET_DUMPABLE, 0, 0, 0, 0;
  # The login's keyring is in no namespace, so runs could leave things there for each other.
  syscall $keyctl, $KEYCTL_JOIN_SESSION_KEYRING, 0;
} elsif ($prctl) {
  # A daemon that leaves its parent becomes a child of this process.
  syscall $prctl, $PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0;
}

my $stage = fork // die "The stage cannot start: $!\n";
if (!$stage) {
  setpgrp;
  open STDIN, '<', '/dev/null';
  # The supervisor ignores these, which the repository's own tests would inherit.
  $SIG{$_} = 'DEFAULT' for qw(HUP INT QUIT PIPE USR1);
  exec { $ARGV[0] } @ARGV or die "$ARGV[0] cannot start: $!\n";
}
setpgrp $stage, $stage;

my $code;

# Collects the children that have ended, and says whether any is left.
sub reap {
  while (1) {
    my $child = waitpid -1, WNOHANG;
    return $child == 0 if $child <= 0;
    $code //= $? & 127 ? 128 + ($? & 127) : $? >> 8 if $child == $stage;
  }
}

sub descendants {
  my ($parent) = @_;
  opendir my $threads, "/proc/$parent/task" or return;
  my @children = map { my $list; open($list, '<', "/proc/$parent/task/$_/children") ? split ' ', <$list> : () }
    grep { /^\d/ } readdir $threads;
  return map { ($_, descendants($_)) } @children;
}

sub signal_all {
  my ($signal) = @_;
  return kill $signal, -1 if $has_namespace;
  kill $signal, -$stage, grep { getpgrp($_) != $stage } descendants($$);
}

sub is_anything_left {
  return reap() || (!$has_namespace && kill 0, -$stage);
}

# Either signal interrupts the read. The alarm makes up for a child that ends just before it.
$SIG{CHLD} = $SIG{ALRM} = sub { };
while (reap() && !defined $code) {
  alarm 1;
  last if defined sysread STDIN, my $nothing, 1;
}
alarm 0;
$SIG{CHLD} = 'DEFAULT';
exit $code if $leaves_daemons && defined $code;

signal_all('TERM');
# As a rule only the bridge is left, which ends at once.
for (1 .. 10) { select undef, undef, undef, $PAUSE_SECONDS / 10 if is_anything_left() }
my $grace_rounds = $GRACE_SECONDS / $PAUSE_SECONDS;
# Another user's process, as sudo leaves one, cannot be ended, so even the killing has a bound.
for my $round (1 .. $grace_rounds + 100) {
  last unless is_anything_left();
  signal_all('KILL') if $round > $grace_rounds;
  select undef, undef, undef, $PAUSE_SECONDS;
}
exit($code // 137);
