package all_test

import (
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine"
)

// An engine that makes writers wait for a scan would deadlock here.
func TestStoreGrowsDuringAScan(t *testing.T) {
	eachEngine(t, func(t *testing.T, driver engine.Driver) {
		store := open(t, driver, smallTuning(engine.CompressionNone))
		if err := store.Put([]byte("a"), nil); err != nil {
			t.Fatal(err)
		}
		err := store.Range([]byte("a"), []byte("b"), func(_, _ []byte) bool {
			written := make(chan error)
			for row := range 20 {
				go func() { written <- store.Put(rowKey(row), make([]byte, 16<<10)) }()
				if err := <-written; err != nil {
					t.Error(err)
				} else if _, found, err := store.Get(rowKey(row), nil); !found {
					t.Errorf("row %d is missing: %v", row, err)
				}
			}
			return true
		})
		if err != nil {
			t.Error(err)
		}
	})
}

func TestBboltNamesItsSizeLimit(t *testing.T) {
	driver, _ := engine.Lookup("bbolt")
	store := open(t, driver, engine.DefaultTuning(), option("max_size", "64M"))
	if err := store.Put([]byte("k"), make([]byte, 64<<20)); err == nil || !strings.Contains(err.Error(), "bbolt.max_size") {
		t.Errorf("the error is %v", err)
	}
}

func TestPebble2OptionsAgreeWithModel(t *testing.T) {
	driver, _ := engine.Lookup("pebble2")
	store := open(t, driver, smallTuning(engine.CompressionNone),
		option("compression", "minlz"), option("columnar_blocks", "false"), option("use_l6_filters", "true"))
	if err := check(store, "", 1, 1000); err != nil {
		t.Error(err)
	}
}
