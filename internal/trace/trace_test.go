package trace

import (
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
)

func readAll(folder string) (Header, []*Event, error) {
	r, err := OpenFolder(folder)
	if err != nil {
		return Header{}, nil, err
	}
	defer r.Close()
	var events []*Event
	for {
		event, err := r.Next()
		if errors.Is(err, io.EOF) {
			return r.Header, events, nil
		}
		if err != nil {
			return r.Header, events, err
		}
		events = append(events, event)
	}
}

// The fixture is never written again: every later release must read it as it is.
func TestVersion1(t *testing.T) {
	header, events, err := readAll("testdata/version1")
	if err != nil {
		t.Fatal(err)
	}
	wantHeader := Header{
		Version: 1, Began: time.Date(2030, 1, 31, 9, 0, 0, 0, time.UTC), Databases: []string{"shop"}, Shapes: []string{"update-stock"},
		Searched: []Table{{Name: "stock", Schema: "public"}},
		LeftOut:  []Omission{{Reason: "its rows are not in the log", Command: "COPY", Tables: []string{"stock"}, Statements: 1}},
		Totals:   Totals{Duration: 3000, Events: 5, Sessions: 1, PeakSessions: 1, Transactions: 1, Statements: 3},
	}
	if !reflect.DeepEqual(header, wantHeader) || header.LeftOutPercent() != 25 {
		t.Errorf("the header is %+v", header)
	}
	want := []*Event{
		{Kind: Open, Session: 1, Position: 1, User: "app", Database: "shop", Application: "web"},
		{Kind: Query, Session: 1, End: 1000, Position: 1, SQL: "BEGIN", Protocol: Simple, OnArrival: true,
			Begins: &Transaction{Queries: 3, Outcome: Aborted, End: 3000, EndPosition: 3}},
		{Kind: Query, Session: 1, Start: 1000, End: 2000, Position: 2, SQL: "UPDATE public.stock SET n = f($1) WHERE id = $2", Protocol: Prepared, Name: "S_1",
			Values: []*string{nil, new("7")}, Types: []uint32{25}, Failed: true, SQLState: "23502", Opaque: true,
			Accesses: []Access{{Table: "stock", Schema: "public", Mode: Update, Keys: []Key{{Column: "id", Values: []string{"7"}}}}}},
		{Kind: Query, Session: 1, Start: 2000, End: 3000, Position: 3, SQL: "ROLLBACK", Protocol: Extended, Ends: true},
		{Kind: Close, Session: 1, Start: 3000, End: 3000, Position: 3},
	}
	if !reflect.DeepEqual(events, want) {
		t.Errorf("the events differ: %+v", events)
	}
}

func TestSessionsAreMergedInOrder(t *testing.T) {
	for _, memory := range []int{maxUnsortedBytes, 5000, 1} {
		folder := t.TempDir()
		w := NewWriter(folder)
		defer w.Close()
		w.sorter.maxBytes = memory
		random := rand.New(rand.NewPCG(1, 2))
		want := map[int64][]*Event{}
		for session := range int64(7) {
			events := []*Event{{Kind: Open, Session: session}}
			var at time.Duration
			for range 40 {
				at += time.Duration(random.IntN(3))
				events = append(events, &Event{Kind: Query, Session: session, Start: at, End: at, Protocol: Simple,
					SQL: strings.Repeat("é<\n", 1+random.IntN(99)), Begins: &Transaction{}, Ends: true})
			}
			want[session] = append(events, &Event{Kind: Close, Session: session, Start: at, End: at})
			for _, event := range want[session] {
				if err := w.Add(event); err != nil {
					t.Fatal(err)
				}
			}
		}
		if err := w.Save(t.Context(), folder, Header{Shapes: []string{"select"}}); err != nil {
			t.Fatal(err)
		}
		header, events, err := readAll(folder) // It refuses events that are out of order.
		got := map[int64][]*Event{}
		for _, event := range events {
			got[event.Session] = append(got[event.Session], event)
		}
		if err != nil || !reflect.DeepEqual(got, want) || header.PeakSessions != 7 || header.Transactions != 280 {
			t.Errorf("with %d bytes: %v, %+v", memory, err, header)
		}
		files, _ := os.ReadDir(folder)
		if info, _ := files[0].Info(); len(files) != 1 || info.Mode() != fileMode {
			t.Errorf("the folder holds %v, of mode %v", files, info.Mode())
		}
	}
}

func TestBadTraces(t *testing.T) {
	const header = `{"trace_version":1,"events":2,"shapes":["a"]}` + "\n"
	const open = `{"kind":"open","session":1}` + "\n"
	for text, want := range map[string]string{
		"":                                   "unexpected EOF",
		"{}":                                 "header",
		`{"trace_version":2,"shapes":{}}`:    "upgrade",
		`{"trace_version":1,"absent":"why"}`: "no trace to replay: why",
		header + open:                        "after 1 events: unexpected EOF",
		header + open + open:                 "out of place",
		header + open + `{"kind":"query","session":1}`:                                          "out of place",
		header + open + `{"kind":"query","session":1,"protocol":"simple","begins":{"shape":1}}`: "no shape 1",
		header + open + `{"kind":"close","session":1,"start_ns":-1}`:                            "out of order",
	} {
		folder := t.TempDir()
		encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1))
		if err := os.WriteFile(filepath.Join(folder, File), encoder.EncodeAll([]byte(text), nil), fileMode); err != nil {
			t.Fatal(err)
		}
		if _, _, err := readAll(folder); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
	if _, _, err := readAll(t.TempDir()); !errors.As(err, new(*AbsentError)) {
		t.Errorf("a folder without a trace: %v", err)
	}
}
