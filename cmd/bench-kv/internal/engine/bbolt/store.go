package bbolt

import (
	"bytes"
	"errors"
	"fmt"

	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/benchpipe/benchpipe/cmd/bench-kv/internal/engine"
)

// bucket holds all rows.
const bucket = "kv"

type store struct {
	db   *bbolt.DB
	fill float64
}

func (s *store) update(change func(*bbolt.Bucket) error) error {
	err := s.db.Update(func(tx *bbolt.Tx) error {
		rows := tx.Bucket([]byte(bucket))
		rows.FillPercent = s.fill
		return change(rows)
	})
	if errors.Is(err, bolterrors.ErrMaxSizeReached) {
		return fmt.Errorf("%w; raise it with -O bbolt.max_size=SIZE", err)
	}
	return err
}

func (s *store) Put(key, value []byte) error {
	return s.PutBatch([]engine.Pair{{Key: key, Value: value}})
}

func (s *store) Delete(key []byte) (bool, error) { return true, s.DeleteBatch([][]byte{key}) }

func (s *store) PutBatch(pairs []engine.Pair) error {
	return s.update(func(rows *bbolt.Bucket) error {
		for _, pair := range pairs {
			if err := rows.Put(pair.Key, pair.Value); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *store) DeleteBatch(keys [][]byte) error {
	return s.update(func(rows *bbolt.Bucket) error {
		for _, key := range keys {
			if err := rows.Delete(key); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *store) Get(key, buffer []byte) (_ []byte, found bool, err error) {
	if len(key) == 0 {
		return buffer, false, bolterrors.ErrKeyRequired
	}
	err = s.db.View(func(tx *bbolt.Tx) error {
		value := tx.Bucket([]byte(bucket)).Get(key)
		buffer, found = append(buffer, value...), value != nil
		return nil
	})
	return buffer, found, err
}

func (s *store) Range(lo, hi []byte, visit func(key, value []byte) bool) error {
	return s.db.View(func(tx *bbolt.Tx) error {
		rows := tx.Bucket([]byte(bucket)).Cursor()
		key, value := rows.Seek(lo)
		for key != nil && bytes.Compare(key, hi) < 0 && visit(key, value) {
			key, value = rows.Next()
		}
		return nil
	})
}

func (s *store) ReverseRange(lo, hi []byte, visit func(key, value []byte) bool) error {
	return s.db.View(func(tx *bbolt.Tx) error {
		rows := tx.Bucket([]byte(bucket)).Cursor()
		key, value := lastBefore(rows, hi)
		for key != nil && bytes.Compare(key, lo) >= 0 && visit(key, value) {
			key, value = rows.Prev()
		}
		return nil
	})
}

// lastBefore moves a cursor to the last row whose key is below a bound.
func lastBefore(rows *bbolt.Cursor, bound []byte) (key, value []byte) {
	if beyond, _ := rows.Seek(bound); beyond == nil {
		return rows.Last()
	}
	return rows.Prev()
}

// Flush leaves the kernel nothing to write back.
func (s *store) Flush() error { return s.db.Sync() }

func (*store) Busy() bool { return false }

func (*store) Debt() engine.Debt { return engine.Debt{} }

func (s *store) Close() error { return s.db.Close() }

func (*store) Version() string { return engine.ModuleVersion("go.etcd.io/bbolt") }

func (s *store) Stats() map[string]float64 {
	stats := s.db.Stats()
	written := &stats.TxStats
	return map[string]float64{
		"free_pages":               float64(stats.FreePageN),
		"pending_pages":            float64(stats.PendingPageN),
		"freelist_bytes":           float64(stats.FreelistInuse),
		"open_read_transactions":   float64(stats.OpenTxN),
		"read_transactions_total":  float64(stats.TxN),
		"page_written_bytes_total": float64(written.GetPageAlloc()),
		"writes_total":             float64(written.GetWrite()),
		"write_seconds_total":      written.GetWriteTime().Seconds(),
		"splits_total":             float64(written.GetSplit()),
		"rebalances_total":         float64(written.GetRebalance()),
	}
}
