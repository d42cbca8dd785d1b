package nullpg

import (
	"errors"
	"fmt"
	"runtime"
	"strconv"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

const (
	// emptyPolls is how often the server looks for work before it sleeps, some
	// hundreds of microseconds. Waking it would be paid for by the client.
	emptyPolls = 2000
	// sleepMillis bounds how long the server takes to notice that it should stop.
	sleepMillis = 100
)

// A Server is one thread that polls all its connections.
type Server struct {
	port             int
	listener, poller int
	sessions         map[int]*session
	input, output    []byte

	closing atomic.Bool
	done    chan error
}

// Start serves a free port of 127.0.0.1 from the given CPU, until Close.
func Start(cpu int) (*Server, error) {
	s, err := listen()
	if err == nil {
		go func() { s.done <- errors.Join(s.serve(cpu), s.close()) }()
	}
	return s, err
}

// Env returns the PG* variables that lead a client to the server.
func (s *Server) Env() []string {
	return []string{"PGHOST=127.0.0.1", "PGPORT=" + strconv.Itoa(s.port), "PGUSER=null", "PGDATABASE=null", "PGSSLMODE=disable"}
}

// Close stops the server, and returns the error that stopped it earlier, if any.
func (s *Server) Close() error {
	s.closing.Store(true)
	return <-s.done
}

func listen() (*Server, error) {
	s := &Server{sessions: map[int]*session{}, input: make([]byte, 64<<10), done: make(chan error, 1)}
	var err error
	if s.listener, err = unix.Socket(unix.AF_INET, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0); err != nil {
		return nil, err
	}
	if s.poller, err = unix.EpollCreate1(unix.EPOLL_CLOEXEC); err != nil {
		return nil, errors.Join(err, unix.Close(s.listener))
	}
	err = errors.Join(
		unix.SetsockoptInt(s.listener, unix.IPPROTO_TCP, unix.TCP_NODELAY, 1), // inherited by connections
		unix.Bind(s.listener, &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}),
		unix.Listen(s.listener, unix.SOMAXCONN),
		s.watch(s.listener),
	)
	address, nameErr := unix.Getsockname(s.listener)
	if bound, ok := address.(*unix.SockaddrInet4); ok && err == nil {
		s.port = bound.Port
		return s, nil
	}
	return nil, errors.Join(err, nameErr, s.close())
}

// serve must have a goroutine to itself, whose thread it keeps.
func (s *Server) serve(cpu int) error {
	runtime.LockOSThread()
	var only unix.CPUSet
	only.Set(cpu)
	if err := unix.SchedSetaffinity(0, &only); err != nil {
		return fmt.Errorf("pin to CPU %d: %w", cpu, err)
	}
	events := make([]unix.EpollEvent, 256)
	for idle := 0; !s.closing.Load(); idle++ {
		timeout := 0
		if idle > emptyPolls {
			timeout = sleepMillis
		}
		n, err := unix.EpollWait(s.poller, events, timeout)
		if err != nil && !errors.Is(err, unix.EINTR) {
			return err
		}
		for _, event := range events[:max(n, 0)] {
			idle = 0
			if err := s.handle(int(event.Fd)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Server) watch(fd int) error {
	return unix.EpollCtl(s.poller, unix.EPOLL_CTL_ADD, fd, &unix.EpollEvent{Events: unix.EPOLLIN, Fd: int32(fd)})
}

// handle serves a socket that is ready, so its blocking calls do not wait.
func (s *Server) handle(fd int) error {
	if fd == s.listener {
		client, _, err := unix.Accept4(fd, unix.SOCK_CLOEXEC)
		if err != nil {
			return fmt.Errorf("accept: %w", err)
		}
		s.sessions[client] = &session{}
		return s.watch(client)
	}
	session := s.sessions[fd]
	if n, _ := unix.Read(fd, s.input); n > 0 { // an error ends the session, as EOF does
		s.output = session.respond(s.input[:n], s.output[:0])
		if send(fd, s.output) && !session.over {
			return nil
		}
	}
	delete(s.sessions, fd)
	// Closing is not enough while a child that is being started shares the socket.
	return errors.Join(unix.EpollCtl(s.poller, unix.EPOLL_CTL_DEL, fd, nil), unix.Close(fd))
}

func send(fd int, data []byte) bool {
	for len(data) > 0 {
		n, err := unix.Write(fd, data)
		if err != nil && !errors.Is(err, unix.EINTR) {
			return false
		}
		data = data[max(n, 0):]
	}
	return true
}

func (s *Server) close() error {
	err := errors.Join(unix.Close(s.listener), unix.Close(s.poller))
	for fd := range s.sessions {
		err = errors.Join(err, unix.Close(fd))
	}
	return err
}

// AllowedCPUs lists the CPUs that this process may use, from which to pick one
// for the server and another for its client.
func AllowedCPUs() ([]int, error) {
	var allowed unix.CPUSet
	if err := unix.SchedGetaffinity(0, &allowed); err != nil {
		return nil, err
	}
	var cpus []int
	for cpu := 0; len(cpus) < allowed.Count(); cpu++ {
		if allowed.IsSet(cpu) {
			cpus = append(cpus, cpu)
		}
	}
	return cpus, nil
}
