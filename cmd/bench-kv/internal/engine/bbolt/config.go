// Package bbolt is the engine for etcd's bbolt, a copy-on-write B+tree.
package bbolt

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"go.etcd.io/bbolt"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine"
)

func init() {
	engine.Register(engine.Driver{Name: "bbolt", Summary: "etcd's B+tree, in Go", Persistent: true, Configure: configure})
}

type config struct {
	options bbolt.Options
	sync    bool
	fill    float64
}

func configure(tuning engine.Tuning, section []engine.Option) (engine.Setup, error) {
	c := &config{sync: tuning.Sync, fill: bbolt.DefaultFillPercent, options: bbolt.Options{
		FreelistType: bbolt.FreelistArrayType, PageSize: os.Getpagesize(), MaxSize: 256 << 30,
		Timeout: time.Second, // for the lock on the file
	}}
	fields := engine.Fields{
		"sync":             engine.Bool(&c.sync),
		"fill_percent":     engine.Fraction(&c.fill),
		"freelist_type":    engine.Choice(&c.options.FreelistType, map[string]bbolt.FreelistType{"array": bbolt.FreelistArrayType, "hashmap": bbolt.FreelistMapType}),
		"no_freelist_sync": engine.Bool(&c.options.NoFreelistSync),
		"page_size":        engine.Size(&c.options.PageSize, 1<<10, 1<<20),
		"max_size":         engine.Size(&c.options.MaxSize, 64<<20, 1<<45),
	}
	if err := fields.Apply(section); err != nil {
		return engine.Setup{}, err
	} else if size := c.options.PageSize; size&(size-1) != 0 {
		return engine.Setup{}, errors.New("page_size must be a power of two")
	} else if c.fill < 0.1 { // bbolt would take that instead
		return engine.Setup{}, errors.New("fill_percent must be from 0.1 to 1")
	}
	c.options.NoSync, c.options.NoGrowSync = !c.sync, !c.sync
	// To map a grown file again, a writer waits for all scans and holds new reads
	// back, so a scan that reads would deadlock. All that may come is mapped at once.
	c.options.InitialMmapSize = c.options.MaxSize
	caveats := map[string]string{
		"cache":        "it has no cache, memtable or compression, so those settings do not apply",
		"memory":       "its file is mapped, so the cached pages count in its memory",
		"transactions": "each write or batch is a transaction, and only one runs at a time",
	}
	if !c.sync {
		caveats["writes"] = "a crash of the machine can corrupt the store, and the kernel merges rewrites of a page, which lowers write amplification; compare with --sync too"
	}
	return engine.Setup{Settings: fields.Values(), Caveats: caveats, Open: c.open}, nil
}

func (c *config) open(host engine.Host) (engine.Store, error) {
	db, err := bbolt.Open(filepath.Join(host.Dir, "store.db"), 0o666, &c.options)
	if errors.Is(err, syscall.ENOMEM) {
		return nil, fmt.Errorf("%w; lower -O bbolt.max_size, all of which is mapped", err)
	} else if err != nil {
		return nil, err
	}
	if err := db.Update(func(tx *bbolt.Tx) error {
		_, err := tx.CreateBucketIfNotExists([]byte(bucket))
		return err
	}); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return &store{db: db, fill: c.fill}, nil
}
