package docs

import (
	"os"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/harness"
	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

const upgradeGuide = "docs/guides/check-an-upgrade.md"

// checkout stands in for the application. Its lines need the id that their order got.
const checkout = `begin;
insert into orders default values returning id \gset
insert into lines values (:id);
commit;
`

// upgradeServers returns the variables that the guide asks its reader to set. It
// changes the live server's logging, so that one cannot be shared.
func upgradeServers(t *testing.T, path string) []string {
	live := pgtest.New(t, pgtest.Options{Version: pgtest.Oldest})
	shop := live.NewDB(t)
	shop.Exec("create table orders (id serial primary key); create table lines (order_id int references orders)")
	return []string{
		"LIVE=" + shop.URL(),
		"LOG=" + live.LogFile(),
		"OLD=" + pgtest.Shared(t, pgtest.Oldest).NewDB(t).URL(),
		"NEW=" + pgtest.Shared(t, pgtest.Latest).NewDB(t).URL(),
		"PATH=" + live.BinDir + string(os.PathListSeparator) + path,
		"CHECKOUT=" + harness.WriteFile(t, "checkout.sql", checkout),
	}
}

// shortenUpgrade fits the guide's examples into seconds, and has them check their answers.
func shortenUpgrade(t *testing.T, examples []example) []example {
	for written, run := range map[string]string{
		"sleep 600":  `bench-run -n -f "$CHECKOUT" -c 3 -R 200 -t 30 "$LIVE" > /dev/null`,
		"--repeat 8": "--repeat 2",
		"bench-agg --compare target upgrade.log": "bench-agg --compare target upgrade.log > verdict.txt\n" +
			"grep -E '^# verdict (better|worse|same|inconclusive)' verdict.txt",
		"'p99<20ms' > headroom.log": "'mean<10s' > headroom.log\n" +
			"test $(bench-agg headroom.log | grep -c 'times the logged traffic') -ge 2",
	} {
		found := false
		for i := range examples {
			found = found || strings.Contains(examples[i].script, written)
			examples[i].script = strings.ReplaceAll(examples[i].script, written, run)
		}
		if !found {
			t.Fatalf("the guide no longer has %q", written)
		}
	}
	return examples
}
