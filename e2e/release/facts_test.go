package release

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"html"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/benchpipe/benchpipe/e2e/internal/pgtest"
)

// A fact is one line, which names a field in a way that new fields do not shift.
func fact(key string, value any) string { return fmt.Sprint(key, separator, value) }

const separator = " => "

// A numbering tells things of one name apart: total, total#2, total#3.
type numbering map[string]int

func (n numbering) next(name string) string {
	if n[name]++; n[name] > 1 {
		return fmt.Sprintf("%s#%d", name, n[name])
	}
	return name
}

func lineFacts(_ *testing.T, output string) (facts []string) {
	const continuation = "\n# ..." // of a long comment
	for line := range strings.Lines(strings.ReplaceAll(output, continuation, "")) {
		facts = append(facts, strings.Join(strings.Fields(line), " "))
	}
	return facts
}

// metricFacts are the lines of Prometheus text, where 1.5e+09 and 1500000000
// are the same value.
func metricFacts(t *testing.T, output string) []string {
	facts := lineFacts(t, output)
	for i, line := range facts {
		start := strings.LastIndexByte(line, ' ') + 1
		if value, err := strconv.ParseFloat(line[start:], 64); err == nil {
			value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'g', 15, 64), 64) // The releases wrote 15 digits.
			facts[i] = line[:start] + strconv.FormatFloat(value, 'f', -1, 64)
		}
	}
	return facts
}

func jsonFacts(t *testing.T, output string) (facts []string) {
	types := numbering{}
	for line := range strings.Lines(output) {
		var object map[string]any
		decoder := json.NewDecoder(strings.NewReader(line))
		decoder.UseNumber()
		pgtest.Must(t, decoder.Decode(&object))
		facts = append(facts, leaves(types.next(fmt.Sprint(object["type"])), object)...)
	}
	return facts
}

func leaves(path string, value any) (facts []string) {
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			facts = append(facts, leaves(path+"."+key, value[key])...)
		}
	case []any:
		for i, element := range value {
			if text, isText := element.(string); isText { // a set, such as the notes
				facts = append(facts, fact(path, text))
			} else {
				facts = append(facts, leaves(fmt.Sprint(path, ".", i), element)...)
			}
		}
	default:
		facts = append(facts, fact(path, value))
	}
	return facts
}

// cellFacts names each cell by its column and the first cell of its row.
func cellFacts(comma rune) func(*testing.T, string) []string {
	return func(t *testing.T, output string) (facts []string) {
		reader := csv.NewReader(strings.NewReader(output))
		reader.Comma = comma
		rows, err := reader.ReadAll()
		pgtest.Must(t, err)
		return tableFacts("", rows)
	}
}

func tableFacts(prefix string, rows [][]string) (facts []string) {
	names := numbering{}
	for _, row := range rows[1:] {
		name := prefix + names.next(row[0])
		for i := 1; i < len(row); i++ {
			facts = append(facts, fact(name+"/"+rows[0][i], row[i]))
		}
	}
	return facts
}

// workFacts keeps what bench-kv's table says of the work, and drops what
// depends on the machine.
func workFacts(t *testing.T, output string) []string {
	timing := regexp.MustCompile(`(_ns|_per_s|_per_sec|_amp|_bytes|cache_hit_percent)` + separator)
	return slices.DeleteFunc(cellFacts('\t')(t, output), timing.MatchString)
}

var (
	reportPart = regexp.MustCompile(`(?s)<summary>(.*?)</summary>|<dt>([^<]*)</dt><dd class="value">([^<]*)|<h3>([^<]*)</h3>\s*(?:<p[^>]*>[^<]*</p>\s*)*<div[^>]*><table>(.*?)</table>` +
		`|<figure data-chart="(\w+)">.*?<script type="application/json">(.*?)</script>`)
	trialSuffix = regexp.MustCompile(`, trial \d+`) // which a name may have gained
	tableCell   = regexp.MustCompile(`<t[hd](?: [^>]*)?>(.*?)</t[hd]>`)
)

// reportFacts returns an HTML report's headlines, its tables, and what hovering
// over its charts reads out.
func reportFacts(t *testing.T, page string) (facts []string) {
	names, section := numbering{}, ""
	for _, part := range reportPart.FindAllStringSubmatch(trialSuffix.ReplaceAllString(page, ""), -1) {
		switch summary, headline, table, chart := part[1], part[2], part[4], part[6]; {
		case summary != "":
			section = html.UnescapeString(summary) + "/"
		case headline != "":
			facts = append(facts, fact(names.next(section+headline), html.UnescapeString(part[3])))
		case table != "":
			facts = append(facts, tableFacts(names.next(section+table)+"/", tableRows(part[5]))...)
		default:
			facts = append(facts, chartFacts(t, names.next(section+chart), part[7])...)
		}
	}
	return facts
}

func tableRows(table string) (rows [][]string) {
	for _, line := range strings.Split(table, "<tr")[1:] {
		var row []string
		for _, cell := range tableCell.FindAllStringSubmatch(line, -1) {
			row = append(row, html.UnescapeString(cell[1]))
		}
		rows = append(rows, row)
	}
	return rows
}

func chartFacts(t *testing.T, chart, data string) (facts []string) {
	var panels []struct {
		Series []struct{ Name string }
		Stops  []struct {
			Head          string
			Values, Notes []string
			Counts        []int
		}
	}
	pgtest.Must(t, json.Unmarshal([]byte(data), &panels))
	for i, panel := range panels {
		for _, stop := range panel.Stops {
			key := fmt.Sprintf("%s/%d/%s", chart, i, stop.Head)
			for series, value := range stop.Values {
				if value != "" {
					facts = append(facts, fact(key+"/"+panel.Series[series].Name, value))
				}
			}
			for _, note := range stop.Notes {
				facts = append(facts, fact(key, note))
			}
			if stop.Counts != nil {
				facts = append(facts, fact(key, stop.Counts))
			}
		}
	}
	return facts
}
