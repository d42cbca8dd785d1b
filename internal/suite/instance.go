package suite

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/benchpipe/benchpipe/internal/expr"
	"github.com/benchpipe/benchpipe/internal/ini"
	"github.com/benchpipe/benchpipe/internal/random"
)

// The variables that a suite does not declare.
const (
	scaleName = "scale"
	seedName  = "default_seed"
	timeName  = "load_time"
	rowName   = "row"
	partName  = "part"
	copyName  = "copy"
)

const (
	maxTables = 10_000
	maxRows   = 1 << 50
)

// An Instance is a suite whose variables have values.
type Instance struct {
	*Suite
	scale  int
	seed   uint64
	given  []Assignment // by -D
	values []Assignment // with the defaults; the last of a name counts
}

// Bind gives the suite a scale, a seed for its rows and the values of -D.
func (s *Suite) Bind(scale int, seed uint64, given []Assignment) *Instance {
	now := Assignment{timeName, time.Now().UTC().Format("2006-01-02 15:04:05+00")}
	return &Instance{Suite: s, scale: scale, seed: seed, given: given, values: slices.Concat([]Assignment{now}, s.Defaults(), given)}
}

// symbols returns a new table with the suite's functions.
func (in *Instance) symbols() (*expr.Symbols, error) {
	symbols := &expr.Symbols{}
	return symbols, in.Define(symbols)
}

// env returns an environment for expressions that were parsed with symbols.
func (in *Instance) env(symbols *expr.Symbols) *expr.Env {
	env := expr.NewEnv(symbols, random.New(in.seed), io.Discard)
	env.SetInt(scaleName, int64(in.scale))
	env.SetInt(seedName, int64(in.seed))
	for _, v := range in.values {
		_ = env.SetText("", []byte(v.Name), []byte(v.Value)) // no expression can read a name that is invalid
	}
	return env
}

// A Table is one that the suite owns.
type Table struct {
	Name Name
	// Family is the name of its section, and Copies the number of tables that has.
	Family string
	Copies int
	// Rows is how many there are, not counting their parts.
	Rows     int64
	RowsFile string // as messages name it
	// PartitionBy is a column whose values run from 1 to PartitionMax, or empty.
	PartitionBy  string
	PartitionMax int64
	GivesScale   bool

	section *tableSection
	copy    int64
}

// Tables returns the tables in load order.
func (in *Instance) Tables() ([]Table, error) {
	symbols, err := in.symbols()
	if err != nil {
		return nil, err
	}
	var tables []Table
	seen := map[Name]bool{}
	for i := range in.tables {
		section := &in.tables[i]
		t, err := in.table(section, symbols)
		if err != nil {
			return nil, err
		}
		for t.copy = 1; t.copy <= int64(t.Copies); t.copy++ {
			if section.copies.Key != "" {
				t.Name.Table = section.name.Table + strconv.FormatInt(t.copy, 10)
			}
			switch {
			case seen[t.Name]:
				return nil, fmt.Errorf("%s: there is already a table %s", section.origin, t.Name)
			case len(t.Name.Table) > maxIdentifier:
				return nil, fmt.Errorf("%s: the name %s is longer than %d bytes", section.origin, t.Name, maxIdentifier)
			case len(tables) == maxTables:
				return nil, fmt.Errorf("%s: a suite may have at most %d tables", section.origin, maxTables)
			}
			seen[t.Name], tables = true, append(tables, t)
		}
	}
	return tables, nil
}

func (in *Instance) table(section *tableSection, symbols *expr.Symbols) (t Table, err error) {
	t = Table{Name: section.name, Family: section.name.Table, RowsFile: in.Path(section.rowsFile),
		PartitionBy: section.partitionBy, GivesScale: section.name == in.scaleTable, section: section}
	if t.Rows, err = in.number(section.rows, symbols, 0, 0, maxRows); err != nil {
		return t, err
	}
	if t.PartitionMax, err = in.number(section.partitionMax, symbols, max(t.Rows, 1), 1, math.MaxInt64/2); err != nil {
		return t, err
	}
	copies, err := in.number(section.copies, symbols, 1, 0, maxTables)
	t.Copies = int(copies)
	return t, err
}

// number evaluates a setting of the manifest, which may be absent.
func (in *Instance) number(setting ini.Setting, symbols *expr.Symbols, absent, low, high int64) (int64, error) {
	if setting.Key == "" {
		return absent, nil
	}
	x, bad := expr.Parse(setting.Value, symbols, 0)
	if bad != nil {
		return 0, syntaxError(setting.Origin, setting.Key, bad)
	}
	n, err := integer(&x, in.env(symbols), low, high)
	if err != nil {
		return 0, settingError(setting, err)
	}
	return n, nil
}

func integer(x *expr.Expr, env *expr.Env, low, high int64) (int64, error) {
	value, err := x.Eval(env)
	if err != nil {
		return 0, err
	}
	n, err := env.Int(value)
	if err == nil && (n < low || n > high) {
		err = fmt.Errorf("this comes to %d, but must be from %d to %d", n, low, high)
	}
	return n, err
}

// ScaleTable returns the table whose rows give a run its scale, if there is one.
func (s *Suite) ScaleTable() (name Name, ok bool) { return s.scaleTable, s.scaleTable != Name{} }

// ScaleFor returns the greatest scale at which the ScaleTable starts with at
// most so many rows, or 0 if there is none.
func (in *Instance) ScaleFor(rows int64) (int, error) {
	symbols, err := in.symbols()
	if err != nil {
		return 0, err
	}
	section := in.tables[slices.IndexFunc(in.tables, func(t tableSection) bool { return t.name == in.scaleTable })]
	low, high := 0, math.MaxInt32
	for trial := *in; low < high; {
		trial.scale = min(high-(high-low)/2, 2*low+1) // from below, so that no formula overflows
		n, err := trial.number(section.rows, symbols, 0, 0, math.MaxInt64)
		if err != nil {
			return 0, err
		}
		if n <= rows {
			low = trial.scale
		} else {
			high = trial.scale - 1
		}
	}
	if low == math.MaxInt32 {
		return 0, fmt.Errorf("%s: the rows of a scale_table must grow with :scale", section.rows.Origin)
	}
	return low, nil
}
