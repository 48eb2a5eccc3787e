# Stands in front of the bridge and the forwarder. It uses only modules that Debian's perl-base has.
use strict;
use warnings;
use Errno qw(EAGAIN EINTR);
use Fcntl qw(F_SETFL O_NONBLOCK);
use Socket qw(:DEFAULT IPPROTO_TCP TCP_NODELAY);

# Each connection is a process. Further ones wait to be accepted.
my $MAX_CONNECTIONS = 256;
my $CHUNK_BYTES = 64 * 1024;
my $WNOHANG = 1;

# Becomes readable when the server has ended, however that came about.
my $lifeline;

sub loopback { pack_sockaddr_in($_[0], INADDR_LOOPBACK) }
sub loopback6 { Socket::pack_sockaddr_in6($_[0], Socket::IN6ADDR_LOOPBACK) }

sub is_passing_error { $! == EAGAIN || $! == EINTR }

sub listen_at {
  my ($family, $address) = @_;
  socket(my $socket, $family, SOCK_STREAM, 0) or return;
  bind($socket, $address) && listen($socket, SOMAXCONN) && fcntl($socket, F_SETFL, O_NONBLOCK) or return;
  return $socket;
}

# A socket's path may have only about a hundred bytes, so Unix sockets are named from within their folder.
sub connect_to {
  my ($family, $address, $flags) = @_;
  socket(my $socket, $family, SOCK_STREAM, 0) or return;
  fcntl($socket, F_SETFL, $flags // 0) && connect($socket, $address) or return;
  return $socket;
}

# Waits until some of these handles can be read or written, and gives the two sets. A connection ends with its server.
sub wait_for {
  my ($readers, $writers, $seconds) = @_;
  my ($readable, $writable) = ('', '');
  vec($readable, fileno $_, 1) = 1 for @$readers, $lifeline // ();
  vec($writable, fileno $_, 1) = 1 for @$writers;
  return ('', '') if select($readable, $writable, undef, $seconds) <= 0;
  exit if $lifeline && is_in($readable, $lifeline);
  return ($readable, $writable);
}

sub is_in { vec($_[0], fileno $_[1], 1) }

# Copies both ways until both have ended. `$early` is what has been read from the client already.
sub relay {
  my ($client, $server, $early) = @_;
  for my $socket ($client, $server) {
    fcntl($socket, F_SETFL, O_NONBLOCK);
    setsockopt($socket, IPPROTO_TCP, TCP_NODELAY, 1);
  }
  my @ways = ({ from => $client, to => $server, held => $early // '' }, { from => $server, to => $client, held => '' });
  while (@ways) {
    my @readers = map { length $_->{held} ? () : $_->{from} } @ways;
    my @writers = map { length $_->{held} ? $_->{to} : () } @ways;
    my ($readable) = wait_for(\@readers, \@writers, undef);
    @ways = grep { carry($_, $readable) } @ways;
  }
}

# Moves what it can in one direction. False once that direction has ended.
sub carry {
  my ($way, $readable) = @_;
  if (!length $way->{held}) {
    return 1 if !is_in($readable, $way->{from});
    my $read = sysread($way->{from}, $way->{held}, $CHUNK_BYTES);
    return is_passing_error() || exit if !defined $read;
    if ($read == 0) {
      shutdown($way->{to}, SHUT_WR);
      return 0;
    }
  }
  my $written = syswrite($way->{to}, $way->{held});
  # A server that has stopped reading may still have an answer on its way.
  return is_passing_error() if !defined $written;
  substr($way->{held}, 0, $written, '');
  return 1;
}

# Serves in the background for as long as the process `$owner` lives. A service is a listener and its handler.
sub serve {
  my ($owner, @services) = @_;
  return if fork // die "[forgehand] A process could not be started: $!\n";
  # The stage's log ends only when nothing holds it open.
  open(STDIN, '<', '/dev/null') && open(STDOUT, '>', '/dev/null') && open(STDERR, '>', '/dev/null') or exit 1;
  $SIG{PIPE} = 'IGNORE';
  pipe(my $watched, my $held) or exit 1;

  my $connections = 0;
  while (kill 0, $owner) {
    $connections-- while waitpid(-1, $WNOHANG) > 0;
    my @open = $connections < $MAX_CONNECTIONS ? @services : ();
    my ($readable) = wait_for([map { $_->[0] } @open], [], @open ? 0.5 : 0.02);
    for my $service (grep { is_in($readable, $_->[0]) } @open) {
      accept(my $client, $service->[0]) or next;
      my $child = fork // next;
      $connections++;
      next if $child;
      close $_ for $held, map { $_->[0] } @services;
      $lifeline = $watched;
      $service->[1]->($client);
      exit;
    }
  }
  # Before the connections learn of the end, so that a client which dials again is refused.
  close $_->[0] for @services;
  exit;
}
