package suite

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/benchpipe/benchpipe/internal/ini"
)

// notePrefix starts the sections, keys and SQL files that are for people or other programs.
// Any other unknown one is an error: ignoring a slip would change the workload.
const notePrefix = "x-"

// A tableSection is a [table NAME]. Its settings are expressions, but for partitionBy.
type tableSection struct {
	name                              Name
	origin, rowsFile                  string
	rows, parts, copies, partitionMax ini.Setting
	partitionBy                       string
}

// keys holds what to do with each setting that a section may have.
type keys map[string]func(ini.Setting) error

func (s *Suite) readManifest() error {
	sections, err := ini.Read(s.Path(ManifestFile), strings.NewReader(s.texts[ManifestFile]))
	if err != nil {
		return err
	}
	if err := s.checkFormat(sections); err != nil {
		return err
	}
	// A section may refer to what those of an earlier kind declare.
	order := []string{"variables", "limits", "table", "mix", "suite", "run"}
	slices.SortStableFunc(sections, func(a, b ini.Section) int {
		return slices.Index(order, kindOf(a)) - slices.Index(order, kindOf(b))
	})
	seen := map[string]bool{}
	for _, section := range sections {
		kind := kindOf(section)
		name := strings.TrimSpace(section.Name[len(kind):])
		switch named := kind == "table" || kind == "mix"; {
		case strings.HasPrefix(kind, notePrefix):
			continue
		case !slices.Contains(order, kind) || named != (name != ""):
			return fmt.Errorf("%s: want one of the sections [suite], [variables], [limits], [table NAME], [mix NAME] and [run] here", section.Origin)
		case seen[kind+" "+name]:
			return fmt.Errorf("%s: there is already a section [%s]", section.Origin, section.Name)
		}
		seen[kind+" "+name] = true
		if err := s.readSection(kind, name, section); err != nil {
			return err
		}
	}
	return s.loadRows()
}

var firstWord = regexp.MustCompile(`^[\w-]*`)

func kindOf(section ini.Section) string { return strings.ToLower(firstWord.FindString(section.Name)) }

// checkFormat comes before all else, since a newer format may have any other keys.
func (s *Suite) checkFormat(sections []ini.Section) error {
	for _, section := range sections {
		for _, setting := range section.Settings {
			if kindOf(section) != "suite" || !strings.EqualFold(setting.Key, "format") {
				continue
			}
			switch format, err := strconv.Atoi(setting.Value); {
			case err != nil || format < 1:
				return fmt.Errorf("%s: want format = %d, not %q", setting.Origin, Format, setting.Value)
			case format > Format:
				return fmt.Errorf("%s: this suite is in format %d, and this release reads formats up to %d; upgrade benchpipe", setting.Origin, format, Format)
			}
			return nil
		}
	}
	return fmt.Errorf("%s: want a section [suite] with format = %d", s.Path(ManifestFile), Format)
}

func (s *Suite) readSection(kind, name string, section ini.Section) error {
	switch kind {
	case "variables":
		s.Variables = []Variable{}
		return each(section, s.declare)
	case "limits":
		return each(section, s.limit)
	case "table":
		return s.readTable(name, section)
	case "mix":
		return s.readMix(name, section)
	case "suite":
		return keys{
			"format":      func(ini.Setting) error { return nil },
			"description": verbatim(&s.Description),
			"scale_table": s.setScaleTable,
		}.read(section)
	default:
		return s.runKeys().read(section)
	}
}

// each hands over a section's settings, and gives an error its place.
func each(section ini.Section, use func(ini.Setting) error) error {
	seen := map[string]bool{}
	for _, setting := range section.Settings {
		if seen[setting.Key] {
			return fmt.Errorf("%s: %s is set twice in [%s]", setting.Origin, setting.Key, section.Name)
		}
		seen[setting.Key] = true
		if err := use(setting); err != nil {
			return settingError(setting, err)
		}
	}
	return nil
}

func settingError(setting ini.Setting, err error) error {
	return fmt.Errorf("%s: %s = %.60s: %w", setting.Origin, setting.Key, setting.Value, err)
}

func (k keys) read(section ini.Section) error {
	for i, setting := range section.Settings {
		section.Settings[i].Key = strings.ToLower(setting.Key)
	}
	return each(section, func(setting ini.Setting) error {
		if set, known := k[setting.Key]; known {
			return set(setting)
		} else if strings.HasPrefix(setting.Key, notePrefix) {
			return nil
		}
		return fmt.Errorf("unknown key; [%s] takes %s", section.Name, strings.Join(slices.Sorted(maps.Keys(k)), ", "))
	})
}

func (s *Suite) readTable(name string, section ini.Section) (err error) {
	t := tableSection{origin: section.Origin}
	if t.name, err = parseName(name); err != nil {
		return fmt.Errorf("%s: %w", t.origin, err)
	}
	formula := func(into *ini.Setting) func(ini.Setting) error {
		return func(setting ini.Setting) error { *into = setting; return nil }
	}
	err = keys{
		"rows": formula(&t.rows), "parts": formula(&t.parts), "copies": formula(&t.copies), "partition_max": formula(&t.partitionMax),
		"partition_by": func(setting ini.Setting) (err error) { t.partitionBy, err = parseColumn(setting.Written); return err },
	}.read(section)
	s.tables = append(s.tables, t)
	return err
}

// loadRows reads each table's file, whose name has the schema where only that tells two apart.
func (s *Suite) loadRows() error {
	namesakes := map[string]int{}
	for _, t := range s.tables {
		namesakes[t.name.Table]++
	}
	for i := range s.tables {
		t := &s.tables[i]
		if t.rowsFile = "rows/" + t.name.Table + ".txt"; namesakes[t.name.Table] > 1 && t.name.Schema != "" {
			t.rowsFile = "rows/" + t.name.Schema + "." + t.name.Table + ".txt"
		}
		switch err := s.load(t.rowsFile); {
		case t.rows.Key == "" && err == nil:
			return fmt.Errorf("%s: there is %s, but no rows = NUMBER here", t.origin, s.Path(t.rowsFile))
		case t.rows.Key != "" && err != nil:
			return fmt.Errorf("%s: %w", t.origin, err)
		}
	}
	return nil
}

func (s *Suite) setScaleTable(setting ini.Setting) (err error) {
	if s.scaleTable, err = parseName(setting.Written); err != nil {
		return err
	}
	if !slices.ContainsFunc(s.tables, func(t tableSection) bool {
		return t.name == s.scaleTable && t.rows.Key != "" && t.copies.Key == "" && t.parts.Key == ""
	}) {
		return errors.New("want a [table] that has rows, and neither copies nor parts")
	}
	return nil
}

func (s *Suite) readMix(name string, section ini.Section) error {
	mix, total := Mix{Name: name}, int64(0)
	err := each(section, func(setting ini.Setting) error {
		script := Script{Name: setting.Key, File: "scripts/" + setting.Key + ".sql"}
		if !fs.ValidPath(script.File) {
			return errors.New("a script is a file in the folder scripts, named without .sql")
		}
		weight, err := wholeNumber(setting.Value, 0)
		if err != nil {
			return err
		}
		script.Weight, total = int64(weight), total+int64(weight)
		mix.Scripts = append(mix.Scripts, script)
		return s.load(script.File)
	})
	if err == nil && total == 0 {
		return fmt.Errorf("%s: want a line SCRIPT = WEIGHT here, with a weight above 0", section.Origin)
	}
	s.Mixes = append(s.Mixes, mix)
	return err
}

func wholeNumber(text string, least int) (int, error) {
	n, err := strconv.ParseInt(text, 10, 32)
	if err != nil || int(n) < least {
		return 0, fmt.Errorf("want a whole number from %d to %d", least, math.MaxInt32)
	}
	return int(n), nil
}

func verbatim(into *string) func(ini.Setting) error {
	return func(setting ini.Setting) error { *into = setting.Value; return nil }
}
