package compat

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"net"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

// A proxy passes unencrypted connections on to a server, and records the
// messages that clients send.
type proxy struct {
	port        int
	listener    net.Listener
	cut         []byte // ends a connection instead of being passed on, unless empty
	running     sync.WaitGroup
	mutex       sync.Mutex
	connections [][]string
}

func loopback(port int) string { return net.JoinHostPort(pgtest.Host, strconv.Itoa(port)) }

func startProxy(t *testing.T, serverPort int, cut string) *proxy {
	listener, err := net.Listen("tcp", loopback(0))
	pgtest.Must(t, err)
	p := &proxy{port: listener.Addr().(*net.TCPAddr).Port, listener: listener, cut: []byte(cut)}
	t.Cleanup(func() { p.finish() })
	p.running.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			p.running.Go(func() {
				if err := p.relay(client, serverPort); err != nil {
					t.Error(err)
				}
			})
		}
	})
	return p
}

// finish waits for the clients to hang up and returns what each one sent.
func (p *proxy) finish() [][]string {
	p.listener.Close()
	p.running.Wait()
	return p.connections
}

func (p *proxy) relay(client net.Conn, serverPort int) error {
	defer client.Close()
	server, err := net.Dial("tcp", loopback(serverPort))
	if err != nil {
		return err
	}
	defer server.Close()
	p.running.Go(func() {
		_, _ = io.Copy(client, server) // either side may hang up at any time
		_ = client.(*net.TCPConn).CloseWrite()
	})
	messages := readMessages(bufio.NewReader(io.TeeReader(client, cutter{server, p.cut})))
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.connections = append(p.connections, messages)
	return nil
}

// A cutter fails the write that contains its text.
type cutter struct {
	io.Writer
	text []byte
}

func (c cutter) Write(p []byte) (int, error) {
	if len(c.text) > 0 && bytes.Contains(p, c.text) {
		return 0, io.ErrClosedPipe
	}
	return c.Writer.Write(p)
}

// readMessages returns each message as its type and its body.
func readMessages(r *bufio.Reader) []string {
	startup, err := readBody(r)
	if err != nil {
		return nil
	}
	messages := []string{describeStartup(startup)}
	for {
		kind, err := r.ReadByte()
		if err != nil {
			return messages
		}
		body, err := readBody(r)
		if err != nil {
			return messages
		}
		messages = append(messages, string(kind)+" "+body)
	}
}

func readBody(r io.Reader) (string, error) {
	var length uint32
	if err := binary.Read(r, binary.BigEndian, &length); err != nil {
		return "", err
	}
	var body strings.Builder
	_, err := io.CopyN(&body, r, int64(length)-4)
	return body.String(), err
}

// describeStartup sorts the settings, whose order means nothing.
func describeStartup(body string) string {
	version, rest := body[:4], strings.TrimSuffix(body[4:], "\x00\x00")
	settings := slices.Collect(slices.Chunk(strings.Split(rest, "\x00"), 2))
	slices.SortFunc(settings, slices.Compare)
	return "startup " + version + strings.Join(slices.Concat(settings...), " ")
}
