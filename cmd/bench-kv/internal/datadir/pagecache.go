package datadir

import (
	"os"
)

// Evict drops a folder's files from the page cache, but for pages that are mapped.
func Evict(folder string) error {
	if err := Sync(folder); err != nil { // A dirty page would stay.
		return err
	}
	return eachOpenFile(folder, dropPages)
}

// Warm leaves a closed store's files in the page cache, in a state that does not
// depend on how they were written or read before. Of a store that is larger than
// the budget, it leaves the same share of each file.
func Warm(folder string, budget int64) error {
	if CanEvict {
		if err := Evict(folder); err != nil {
			return err
		}
	}
	share := min(1, float64(budget)/float64(max(Usage(folder), 1)))
	buffer := make([]byte, 2<<20)
	return eachOpenFile(folder, func(file *os.File) error {
		// Read-ahead would make large folios. The kernel charges a process for a whole
		// folio when it overwrites one page of it, though the disk gets only that page.
		if err := disableReadAhead(file); err != nil {
			return err
		}
		all, err := extents(file)
		if err != nil {
			return err
		}
		for _, data := range all {
			end := data.start + int64(share*float64(data.length))
			for at := data.start; at < end; at += int64(len(buffer)) {
				if _, err := file.ReadAt(buffer[:min(int64(len(buffer)), end-at)], at); err != nil {
					return err
				}
			}
		}
		return nil
	})
}
