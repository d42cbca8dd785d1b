package pgtest

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/benchpipe/benchpipe/e2e/internal/filelock"
)

// BinDirWithPgvector returns the folder of a PostgreSQL that has pgvector. It is
// installed from conda-forge in a prefix of its own, which [BinDir] never finds.
func BinDirWithPgvector() (string, error) {
	cache, err := cacheDir()
	if err != nil {
		return "", err
	}
	unlock, err := filelock.Lock(filepath.Join(cache, "pgvector.lock"))
	if err != nil {
		return "", err
	}
	defer unlock()
	prefix := filepath.Join(cache, fmt.Sprintf("pgvector-%d", Latest))
	if _, err := os.Stat(filepath.Join(prefix, completeMarker)); err != nil {
		if err := installPackages(prefix, fmt.Sprintf("postgresql=%d", Latest), "pgvector"); err != nil {
			return "", fmt.Errorf("could not install pgvector with micromamba: %w", err)
		}
	}
	return filepath.Join(prefix, "bin"), nil
}
