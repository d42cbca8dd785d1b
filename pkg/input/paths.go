package input

import (
	"os"
	"path/filepath"
)

// Paths returns the files that Open reads for these names. A report folder
// stands for its stream.
func Paths(names []string) []string {
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i] = name
		if info, err := os.Stat(name); err == nil && info.IsDir() {
			paths[i] = filepath.Join(name, FolderStream)
		}
	}
	return paths
}
