package pgconnect

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"sync"

	"golang.org/x/term"
)

// A keyring finds passwords when the settings hold none. All copies of a Config
// share one, so that the user is asked at most once.
type keyring struct {
	file    passfile
	fileErr error // why there is no file; it matters only if a password is needed

	mu    sync.Mutex
	asked bool
	typed string
}

func (k *keyring) lookUp(e endpoint, database, user string) string {
	if k.fileErr == nil {
		names := []string{e.host}
		if e.isSocket() {
			names = append(names, "localhost")
		}
		for _, host := range names {
			if password := k.file.find(host, strconv.Itoa(int(e.port)), database, user); password != "" {
				return password
			}
		}
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.typed
}

// ask prompts unless it has before, and reports whether there is a password now.
func (k *keyring) ask(ctx context.Context) bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	if !k.asked {
		k.asked = true
		k.typed = prompt(ctx)
	}
	return k.typed != ""
}

func (k *keyring) errMissing() error {
	if k.fileErr != nil {
		return fmt.Errorf("%w (the password file was not used: %w)", errNoPassword, k.fileErr)
	}
	return fmt.Errorf("%w: set PGPASSWORD or add a line to the password file", errNoPassword)
}

var errNoPassword = errors.New("no password supplied")

// prompt reads a password from the terminal, or returns "" without one.
func prompt(ctx context.Context) string {
	if !term.IsTerminal(int(os.Stderr.Fd())) && !term.IsTerminal(int(os.Stdin.Fd())) {
		return ""
	}
	tty, err := os.OpenFile("/dev/tty", os.O_RDWR, 0)
	if err != nil {
		return ""
	}
	defer tty.Close()
	// Raw mode comes first, so that nothing typed after the prompt is echoed.
	// It also makes Ctrl-C a key that ends the reading.
	fd := int(tty.Fd())
	state, err := term.MakeRaw(fd)
	if err != nil {
		return ""
	}
	defer term.Restore(fd, state) //nolint:errcheck // nothing more can be done for the terminal
	typed := make(chan string, 1)
	go func() {
		password, _ := term.NewTerminal(tty, "").ReadPassword("Password: ") // a failure is the same as no password
		typed <- password
	}()
	select {
	case password := <-typed:
		return password
	case <-ctx.Done():
		return ""
	}
}
