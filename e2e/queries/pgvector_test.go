//go:build slow

package queries

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

// recipe returns the commands of the guide to pgvector.
func recipe(t *testing.T) string {
	t.Helper()
	page, err := os.ReadFile(filepath.Join(harness.Root(), "docs", "guides", "trade-speed-for-recall.md"))
	pgtest.Must(t, err)
	var commands string
	for _, block := range strings.Split(string(page), "```sh\n")[1:] {
		code, _, _ := strings.Cut(block, "```")
		commands += code
	}
	return commands
}

func TestThePgvectorRecipeTradesThroughputForRecall(t *testing.T) {
	binDir, err := pgtest.BinDirWithPgvector()
	pgtest.Must(t, err)
	t.Setenv("PG_BIN", binDir)
	db := pgtest.New(t, pgtest.Options{}).NewDB(t)
	for _, tool := range []string{"bench-run", "bench-agg", "bench-plot"} {
		harness.Tool(t, tool)
	}
	folder := t.TempDir()
	path := strings.Join([]string{harness.BinDir(), binDir, os.Getenv("PATH")}, string(filepath.ListSeparator))
	harness.Shell(t, recipe(t)).Dir(folder).Env(db.Env()...).Env("PATH=" + path).Run().
		WantStatus(0).WantStdout("recall")

	stream, err := os.ReadFile(filepath.Join(folder, "recall.log"))
	pgtest.Must(t, err)
	totals := linesOf(t, "total", string(stream), "--by=hnsw.ef_search")
	var recalls []float64
	for _, total := range totals {
		recalls = append(recalls, total.Metrics["recall"].Mean)
	}
	t.Logf("recall: %.3f", recalls)
	// A scan that missed the index would be exact at every setting.
	if len(recalls) != 3 || !slices.IsSortedFunc(recalls, cmp.Compare) || recalls[0] > 0.9 || recalls[2] < 0.95 {
		t.Errorf("recall is %v as ef_search rises", recalls)
	}
	picture, err := os.ReadFile(filepath.Join(folder, "recall.svg"))
	pgtest.Must(t, err)
	if !strings.Contains(string(picture), "tps against recall") {
		t.Error("the picture lacks the chart")
	}
}
