package sched

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
)

func onBothDrivers(t *testing.T, test func(*testing.T, Driver)) {
	for _, driver := range []Driver{native(), portable{}} {
		t.Run(driver.Name(), func(t *testing.T) { test(t, driver) })
	}
}

func run(ctx context.Context, t *testing.T, driver Driver, bodies ...func(Task, func() time.Duration)) {
	start := time.Now()
	clock := func() time.Duration { return time.Since(start) }
	var bound []func(Task)
	for _, body := range bodies {
		bound = append(bound, func(task Task) { body(task, clock) })
	}
	if _, err := driver.Run(ctx, clock, bound); err != nil {
		t.Fatal(err)
	}
}

// pair returns an adopted socket and its other end.
func pair(t *testing.T, driver Driver) (*Socket, net.Conn) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	near, dialErr := net.Dial("tcp", listener.Addr().String())
	if dialErr != nil {
		t.Fatal(dialErr)
	}
	far, err := listener.Accept()
	socket := &Socket{near}
	if err = errors.Join(err, driver.Adopt(socket)); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = socket.Close(), far.Close() })
	return socket, far
}

func TestSleepersNeverWakeEarly(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, driver Driver) {
		woken := 0 // without a lock: the race detector checks that tasks take turns
		sleeper := func(task Task, now func() time.Duration) {
			for i := range 20 {
				until := now() + time.Duration(i*woken%7)*100*time.Microsecond
				if !task.Sleep(until) || now() < until {
					t.Errorf("woke at %v, before %v", now(), until)
				}
				woken++
			}
		}
		run(t.Context(), t, driver, slices.Repeat([]func(Task, func() time.Duration){sleeper}, 50)...)
		if woken != 1000 {
			t.Errorf("%d sleeps ended, want 1000", woken)
		}
	})
}

func TestALargeWriteToAnEchoDoesNotDeadlock(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, driver Driver) {
		socket, far := pair(t, driver)
		go func() { _, _ = io.Copy(far, far) }()
		sent := bytes.Repeat([]byte("0123456789abcdefg"), 1<<20)
		received := make([]byte, len(sent))
		run(t.Context(), t, driver, func(task Task, _ func() time.Duration) {
			attachErr := task.Attach(socket)
			_, writeErr := socket.Write(sent)
			_, readErr := io.ReadFull(socket, received)
			if err := errors.Join(attachErr, writeErr, readErr); err != nil || !bytes.Equal(sent, received) {
				t.Errorf("the echo differs: %v", err)
			}
		})
	})
}

// Every task finds its answer waiting, so the loop serves them in batches and
// holds their requests back. None may be lost or overtaken.
func TestRequestsOfABatchArriveWholeAndInOrder(t *testing.T) {
	long := strings.Repeat("x", 5000)
	requests := [][]string{{"one"}, {"one", "two"}, {long}, {"one", long, "two"}}
	onBothDrivers(t, func(t *testing.T, driver Driver) {
		var bodies []func(Task, func() time.Duration)
		var peers []net.Conn
		for i := range 40 {
			socket, far := pair(t, driver)
			if _, err := io.WriteString(far, "!"); err != nil {
				t.Fatal(err)
			}
			peers = append(peers, far)
			bodies = append(bodies, func(task Task, _ func() time.Duration) {
				attachErr := task.Attach(socket)
				if _, err := socket.Read(make([]byte, 2)); attachErr != nil || err != nil {
					t.Error(attachErr, err)
				}
				for _, piece := range requests[i%len(requests)] {
					_, _ = io.WriteString(socket, piece) // a failure shows at the other end
				}
				if i/len(requests)%2 == 0 {
					_ = socket.Close()
				}
			})
		}
		run(t.Context(), t, driver, bodies...)
		for i, far := range peers {
			want := strings.Join(requests[i%len(requests)], "")
			got := make([]byte, len(want))
			_ = far.SetReadDeadline(time.Now().Add(time.Minute))
			if _, err := io.ReadFull(far, got); err != nil || string(got) != want {
				t.Errorf("peer %d read %.20q, %v; want %.20q", i, got, err, want)
			}
		}
	})
}

func TestOffloadedWorkHoldsUpItsOwnTaskAlone(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, driver Driver) {
		var events []string
		begun, released := make(chan struct{}), make(chan struct{})
		run(t.Context(), t, driver, func(task Task, _ func() time.Duration) {
			task.Offload(func() {
				close(begun)
				select {
				case <-released:
				case <-time.After(20 * time.Second):
				}
			})
			events = append(events, "the task went on")
		}, func(task Task, now func() time.Duration) {
			task.Offload(func() { <-begun })
			task.Sleep(now() + time.Millisecond)
			events = append(events, "another ran")
			close(released)
		})
		if want := []string{"another ran", "the task went on"}; !slices.Equal(events, want) {
			t.Errorf("got %q, want %q", events, want)
		}
	})
}

func TestASocketOutlivesADeadlineAndEndsAfterItsLastBytes(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, driver Driver) {
		socket, far := pair(t, driver)
		run(t.Context(), t, driver, func(task Task, now func() time.Duration) {
			if err := task.Attach(socket); err != nil {
				t.Error(err)
			}
			task.SetDeadline(5 * time.Millisecond)
			if _, err := socket.Read(make([]byte, 1)); !errors.Is(err, os.ErrDeadlineExceeded) || now() < 5*time.Millisecond {
				t.Errorf("at %v: %v", now(), err)
			}
			task.SetDeadline(Never)
			task.Offload(func() { _, _ = io.WriteString(far, "goodbye"); _ = far.Close() })
			if text, err := io.ReadAll(socket); string(text) != "goodbye" || err != nil {
				t.Errorf("read %q, %v", text, err)
			}
		})
	})
}

func TestAnInterruptEndsSleepsAndReadsEvenBesideABusyTask(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, driver Driver) {
		socket, _ := pair(t, driver)
		ctx, interrupt := context.WithCancel(t.Context())
		defer interrupt()
		waiting := 2
		run(ctx, t, driver, func(task Task, _ func() time.Duration) {
			if task.Sleep(time.Hour) {
				t.Error("the sleep was not interrupted")
			}
			waiting--
		}, func(task Task, _ func() time.Duration) {
			attachErr := task.Attach(socket)
			if _, err := socket.Read(make([]byte, 1)); attachErr != nil || !errors.Is(err, os.ErrDeadlineExceeded) {
				t.Error(attachErr, err)
			}
			waiting--
		}, func(task Task, _ func() time.Duration) {
			for interrupt(); waiting > 0; {
				task.Yield()
			}
		})
	})
}

// A lone task waits in another way, in which answers alone could keep it busy for ever.
func TestALoneTaskIsStoppedAlthoughAnswersKeepComing(t *testing.T) {
	onBothDrivers(t, func(t *testing.T, driver Driver) {
		const soon = 80 * time.Millisecond
		for cause, limits := range map[string]struct{ deadline, interrupt time.Duration }{
			"its deadline": {deadline: soon, interrupt: time.Hour},
			"an interrupt": {deadline: Never, interrupt: soon},
		} {
			socket, far := pair(t, driver)
			go func() {
				// The first pause is longer than one such wait.
				for pause := 30 * time.Millisecond; ; pause = time.Millisecond {
					time.Sleep(pause)
					if _, err := io.WriteString(far, "."); err != nil {
						return
					}
				}
			}()
			ctx, cancel := context.WithTimeout(t.Context(), limits.interrupt)
			run(ctx, t, driver, func(task Task, now func() time.Duration) {
				err := task.Attach(socket)
				task.SetDeadline(limits.deadline)
				for err == nil && now() < time.Minute {
					_, err = socket.Read(make([]byte, 1024))
				}
				if !errors.Is(err, os.ErrDeadlineExceeded) || now() < soon/2 {
					t.Errorf("with %s, reading ended after %v with %v", cause, now(), err)
				}
			})
			cancel()
		}
	})
}
