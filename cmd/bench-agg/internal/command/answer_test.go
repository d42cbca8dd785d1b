package command

import (
	"encoding/xml"
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/benchpipe/benchpipe/pkg/stream"
)

// detailed gives a run's #end line more keys.
func detailed(r run, keys string) string {
	return strings.Replace(r.String(), `"transactions":`, keys+`,"transactions":`, 1)
}

// experiment has a round for each pair of rates. The new side's lookup is slow.
func experiment(newValue string, rates ...int64) (text string) {
	for i, rate := range rates {
		value, lookup := "old", `"time_ms":10,"blocks_hit":30`
		if i%2 == 1 {
			value, lookup = newValue, `"time_ms":500,"blocks_hit":9000`
		}
		r := steady(fmt.Sprint("r", i), 1, rate, time.Millisecond).at(int64(2*i), "target="+value, fmt.Sprint("repeat=", i/2+1))
		text += detailed(r, `"statements":[{"query":"select *\nfrom t | <b>","calls":10,`+lookup+`}]`)
	}
	return text
}

func TestCompareGivesAVerdictAndItsCause(t *testing.T) {
	slower := experiment("new", 100, 80, 200, 161, 150, 119)
	agg(t, slower, "--compare=target").exits(0).prints("# compare target=new with old, phase=run\n", "medians of 3 rounds",
		"# verdict worse: tps -20.1% (-21.5% to -18.6%)\n", "# added blocks a call kind name\n# +4.14 ms 3 → 900 statement select * from t | <b>\n")
	agg(t, slower, "--compare=target=new", asJSON).exits(0).
		prints(`"labels":{"target":"old"}`, `"method":"paired-t"`, `"compare":"target","base":"new","verdict":"better"`, `"faster":[{"kind":"statement"`)
	agg(t, slower, "--compare=target", "--tolerance=25%", "--format=csv").exits(0).prints("run,target=new,", ",old,same,,,tps -20.1%")
	agg(t, slower, "--compare=target", "--max-regression=tps=5%").exits(3, "tps=5% failed for target=new with old")

	agg(t, slower, "--compare=server").exits(1, `no run has a label "server"; the labels are ["repeat" "target"]`)
	agg(t, slower, "--compare=target=17").exits(1, `has no value "17", only ["old" "new"]`)
	agg(t, slower, "--compare=target", "--where=target=old").exits(1, "nothing to compare")
}

func TestEnginesAreComparedWithoutClutter(t *testing.T) {
	var text string
	for i, engine := range []string{"a", "b", "a:big", "a", "b", "a:big"} {
		r := steady(fmt.Sprint("r", i), 1, 10, time.Millisecond).at(int64(2*i), "engine="+engine, fmt.Sprint("repeat=", i/3+1))
		r.Settings, r.events = map[string]string{engine[:1] + ".cache": fmt.Sprint(len(engine))}, []stream.Event{{Kind: stream.EventWarning, Message: "it fits"}}
		text += detailed(r, fmt.Sprintf(`"storage":{"read_amp":%d}`, i%3))
	}
	result := agg(t, text, "--compare=engine").exits(0).prints("differs: setting a.cache was 1, is 5\n", "read_amp 0.00 2.00 - ", "warning: run r0 and 5 other runs: it fits")
	equal(t, "differences and warnings", fmt.Sprint(strings.Count(result.stdout, "differs"), strings.Count(result.stdout+result.stderr, "it fits")), "1 2")
}

func TestSidesThatDidNotTakeTurnsAreWarnedOf(t *testing.T) {
	var text string
	for i := range int64(4) {
		text += steady(fmt.Sprint("r", i), 1, 10+i, time.Millisecond).at(2*i, fmt.Sprint("v=", i/2), fmt.Sprint("repeat=", i%2+1)).String()
	}
	agg(t, text, "--compare=v").exits(0, "did not take turns")
}

func TestAnInconclusiveGateSaysSo(t *testing.T) {
	noisy := experiment("new", 100, 120, 100, 85, 100, 99)
	agg(t, noisy, "--compare=target", asJSON).exits(0).prints(`"verdict":"inconclusive"`, `"rounds_needed":`)
	agg(t, noisy, "--compare=target", "--max-regression=tps=5%", "-q").exits(0, "tps=5% is inconclusive")
	agg(t, noisy, "--compare=target", "--max-regression=tps=5%", "--strict").exits(3, "tps=5% is inconclusive")
	equal(t, "stderr of a clear pass", agg(t, noisy, "--compare=target", "--max-regression=tps=90%", "--strict", "-q").exits(0).stderr, "")
}

func nightly(rates ...int64) (text string) {
	for night, rate := range rates {
		r := steady(fmt.Sprint("n", night), 1, rate, time.Millisecond).at(int64(night)*86400, "clients=4", fmt.Sprint("host=h", night%2))
		r.Note, r.Versions = fmt.Sprint("c", night), map[string]string{"server": fmt.Sprint(17 + night/6)}
		r.events = []stream.Event{{Kind: stream.EventWarning, Message: fmt.Sprint("night ", night, " was cold")}}
		text = r.String() + text // the order of the input does not matter
	}
	return text
}

func TestTrendFindsTheNightAndWhatChanged(t *testing.T) {
	nights := nightly(100, 101, 99, 100, 101, 99, 80, 81, 79, 80)
	agg(t, nights, "--trend", "--ignore-label=host", asJSON).exits(0).prints(`"type":"trend"`, `"runs":10`, `"warnings":["run n9: night 9 was cold"]`,
		`{"type":"change","run":"n6","phase":"run","labels":{"clients":"4","host":"h0"}`, `"start_us":1798518400000000,"figure":"tps","before":100,"after":80,"change_percent":-20,`,
		`{"name":"server","old":"17","new":"18","category":"version"},{"name":"note","old":"c5","new":"c6","category":"note"}`)
	agg(t, nights, "--trend", "--ignore-label=host", "--max-regression=tps=5%", "--accept=n6").exits(0).
		prints("2026-12-29T04:26Z tps 100.0 80.0 -20.0% n6\n# differs: version server was 17, is 18; note was c5, is c6\n")
	agg(t, nights, "--trend").exits(0).prints("# trend phase=run clients=4 host=h1\n# 5 runs", "# answer: host=h1: The newest 2 results have left the level")
	agg(t, nightly(100, 101, 99, 100, 101, 99, 100), "--trend", "--ignore-label=host").exits(0).prints("# no change of level\n")
	agg(t, nightly(100, 101, 99, 100, 101, 99, 80), "--trend", "--ignore-label=host", "--max-regression=tps=5%").exits(3, "in run n6 tps went from 100 to 80")
}

func TestMarkdownAndJUnitKeepTextAsText(t *testing.T) {
	const value = "a|b*<i>]]>&_x_"
	args := []string{"--compare=target", "--max-regression=tps=5%,p99=5%", "--assert=failed<1"}
	text := experiment(value, 100, 80, 200, 161, 150, 119)
	agg(t, text, append(args, "--format=markdown")...).exits(3).prints(`### Compare target=a&#124;b\*&lt;i&gt;\]\]&gt;&amp;\_x\_ with old`, "**worse**: tps",
		`| statement | select \* from t &#124; &lt;b&gt; |`, "| --assert failed&lt;1 | passed | - |\n| --max-regression tps=5% | FAILED |")

	var suite struct {
		Failures int `xml:"failures,attr"`
		Cases    []struct {
			Name    string `xml:"name,attr"`
			Failure string `xml:"failure"`
		} `xml:"testcase"`
	}
	if err := xml.Unmarshal([]byte(agg(t, text, append(args, "--format=junit")...).exits(3).stdout), &suite); err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, c := range suite.Cases {
		got = append(got, fmt.Sprint(c.Name, " ", strings.Contains(c.Failure, value)))
	}
	equal(t, "cases", got, []string{"--assert failed<1 false", "--max-regression tps=5% true", "--max-regression p99=5% false"})
	equal(t, "failures", suite.Failures, 1)
	agg(t, text, "--format=junit").exits(1, "a case for each gate")
}

func TestTheDefaultTableFits100Columns(t *testing.T) {
	fast, slow := steady("fast", 2, 120_000, 123*time.Nanosecond), steady("slow", 3, 2, 2*time.Hour).at(10)
	slow.events = []stream.Event{{Kind: stream.EventWarning, Message: "short"}}
	for _, r := range []outcome{
		agg(t, fast.String()+slow.String(), "-i1"),
		agg(t, "", "-i1", "--where=rate=50", sysbench).prints(" p95_ms "),
		agg(t, experiment("new", 100, 120, 100, 85), "--compare=target"),
		agg(t, nightly(100, 101, 99, 100, 101, 99, 80, 81, 79, 80), "--trend", "--ignore-label=host"),
	} {
		for line := range strings.Lines(r.exits(0).stdout) {
			if utf8.RuneCountInString(line) > 101 {
				r.fail("too wide: %s", line)
			}
		}
	}
}

func TestDetailsOfARunReachItsTotal(t *testing.T) {
	r := steady("r", 2, 10, time.Millisecond)
	r.Shape = stream.Shape{{DurationMicros: 2 * second, From: 0, To: 100}}
	text := detailed(r, `"errors":{"23505":{"count":12,"example":"duplicate key"}},"storage":{"write_amp":6.5}`)
	for _, input := range []string{text, agg(t, text, "--format=stream").stdout} {
		agg(t, input, "-i1", asJSON).exits(0).prints(`"offered_tps":25,`, `"offered_tps":75,`, `"storage":{"write_amp":6.5}`, `"errors":{"23505":12}`)
		agg(t, input, "--assert=write_amp<5").exits(3, "write_amp is 6.5").prints(`# error 23505: 12, such as "duplicate key"`, "# storage: write_amp=6.50")
	}
	agg(t, text, "--from=1", "--assert=write_amp<9").exits(3, "no data for write_amp") // it is not known of a part
	agg(t, text, "--from=1", asJSON).exits(0).prints(`"errors":null`)
}
