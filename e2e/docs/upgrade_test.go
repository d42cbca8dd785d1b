package docs

import (
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

const upgradeGuide = "docs/guides/check-an-upgrade.md"

// upgradeServers returns the variables that the guide asks its reader to set. It
// changes the live server's logging, so that one cannot be shared.
func upgradeServers(t *testing.T) []string {
	live := pgtest.New(t, pgtest.Options{Version: pgtest.Oldest})
	shop := live.NewDB(t)
	harness.Command(t, "bench-init", "-q").Env(shop.Env()...).MustRun()
	return []string{
		"LIVE=" + shop.URL(),
		"LOG=" + live.LogFile(),
		"OLD=" + pgtest.Shared(t, pgtest.Oldest).NewDB(t).URL(),
		"NEW=" + pgtest.Shared(t, pgtest.Latest).NewDB(t).URL(),
	}
}
