package engine

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Tuning holds the settings that mean the same on every engine. The
// libraries' own defaults for them differ enough to decide a comparison.
type Tuning struct {
	Sync         bool // a write returns only when it is on stable storage
	CacheSize    int64
	MemtableSize int64
	Compression  string // one of the Compression constants
}

// The compression methods that every engine has.
const (
	CompressionNone   = "none"
	CompressionSnappy = "snappy"
	CompressionZstd   = "zstd"
)

// Defaults that every engine shares, but that only its section can change.
const (
	BloomBitsPerKey   = 10
	BloomFalseRate    = 0.01 // what BloomBitsPerKey gives
	CompactionThreads = 2
)

// DefaultTuning returns the tuning that applies unless the user changes it.
func DefaultTuning() Tuning {
	return Tuning{CacheSize: 256 << 20, MemtableSize: 64 << 20, Compression: CompressionSnappy}
}

// An Option is one key of an engine's section.
type Option struct {
	Key, Value string
	Origin     string // where the user wrote it, as in "tuned.cnf:12"
}

// Reject returns an error that blames the option.
func (o Option) Reject(cause error) error {
	return fmt.Errorf("%s: %s = %s: %w", o.Origin, o.Key, o.Value, cause)
}

// A Field connects a key to a variable in an engine's configuration.
type Field struct {
	set func(string) error
	get func() string
}

// Fields are all the keys of a section.
type Fields map[string]Field

// Apply sets the field of each option.
func (f Fields) Apply(options []Option) error {
	for _, option := range options {
		field, ok := f[strings.ToLower(option.Key)]
		switch {
		case len(f) == 0:
			return option.Reject(errors.New("this engine has no options"))
		case !ok:
			return option.Reject(fmt.Errorf("unknown key; the keys are %s", strings.Join(slices.Sorted(maps.Keys(f)), ", ")))
		}
		if err := field.set(option.Value); err != nil {
			return option.Reject(err)
		}
	}
	return nil
}

// Values returns the present value of every field.
func (f Fields) Values() map[string]string {
	values := make(map[string]string, len(f))
	for key, field := range f {
		values[key] = field.get()
	}
	return values
}

func bind[T any](target *T, parse func(string) (T, error), format func(T) string) Field {
	return Field{
		set: func(text string) (err error) {
			*target, err = parse(text)
			return err
		},
		get: func() string { return format(*target) },
	}
}

type integer interface {
	~int | ~int32 | ~int64 | ~uint32 | ~uint64
}

// Size is a field for a number of bytes from low to high.
func Size[T integer](target *T, low, high int64) Field {
	return bind(target, func(text string) (T, error) {
		size, err := SizeIn(low, high)(text)
		return T(size), err
	}, func(size T) string { return FormatSize(int64(size)) })
}

// Count is a field for a whole number that is at least low.
func Count[T integer](target *T, low int64) Field {
	return bind(target, func(text string) (T, error) {
		count, err := ParseSize(text)
		if err != nil || count < low || count > math.MaxInt32 {
			return 0, fmt.Errorf("want a whole number from %d to %d", low, math.MaxInt32)
		}
		return T(count), nil
	}, func(count T) string { return strconv.FormatInt(int64(count), 10) })
}

// Fraction is a field for a number from 0 to 1.
func Fraction[T ~float32 | ~float64](target *T) Field {
	return bind(target, func(text string) (T, error) {
		if fraction, err := strconv.ParseFloat(text, 64); err == nil && fraction >= 0 && fraction <= 1 {
			return T(fraction), nil
		}
		return 0, errors.New("want a number from 0 to 1")
	}, func(fraction T) string { return strconv.FormatFloat(float64(fraction), 'g', 6, 64) })
}

// Bool is a field for true or false.
func Bool(target *bool) Field { return bind(target, ParseBool, strconv.FormatBool) }

// IntBool is Bool for a variable that holds 1 or 0, as in C.
func IntBool[T integer](target *T) Field {
	return bind(target, func(text string) (T, error) {
		on, err := ParseBool(text)
		if on {
			return 1, err
		}
		return 0, err
	}, func(on T) string { return strconv.FormatBool(on != 0) })
}

// Choice is a field for one of several named values.
func Choice[T comparable](target *T, choices map[string]T) Field {
	names := slices.Sorted(maps.Keys(choices))
	return bind(target, func(text string) (T, error) {
		choice, ok := choices[strings.ToLower(text)]
		if !ok {
			return choice, fmt.Errorf("want one of %s", strings.Join(names, ", "))
		}
		return choice, nil
	}, func(choice T) string {
		return names[slices.IndexFunc(names, func(name string) bool { return choices[name] == choice })]
	})
}

// ParseBool reads the usual spellings of true and false.
func ParseBool(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true", "yes", "on", "1":
		return true, nil
	case "false", "no", "off", "0":
		return false, nil
	}
	return false, errors.New("want true or false")
}

const (
	sizeUnits = "KMGT"
	// MaxSize is the greatest size that can be written.
	MaxSize = 1 << 50
)

var sizePattern = regexp.MustCompile(`^(\d+(?:\.\d+)?) ?(?:([KMGT])(?:I?B)?|B)?$`)

// ParseSize reads a number of bytes such as 4096, 64M, 64MB, 64MiB or 1.5G.
// Every unit is a power of 1024.
func ParseSize(text string) (int64, error) {
	if match := sizePattern.FindStringSubmatch(strings.ToUpper(text)); match != nil {
		size, err := strconv.ParseFloat(match[1], 64)
		if unit := match[2]; unit != "" {
			size = math.Round(math.Ldexp(size, 10*(1+strings.Index(sizeUnits, unit))))
		}
		if err == nil && size <= MaxSize && size == math.Trunc(size) {
			return int64(size), nil
		}
	}
	return 0, errors.New("want a size such as 4096, 64K, 64M or 1.5G")
}

// SizeIn returns a parser of sizes from low to high.
func SizeIn(low, high int64) func(string) (int64, error) {
	return func(text string) (int64, error) {
		size, err := ParseSize(text)
		if err == nil && (size < low || size > high) {
			return 0, fmt.Errorf("want a size from %s to %s", FormatSize(low), FormatSize(high))
		}
		return size, err
	}
}

// FormatSize writes a size exactly, in the greatest unit that divides it.
func FormatSize(size int64) string {
	unit := ""
	for i := 0; i < len(sizeUnits) && size != 0 && size%1024 == 0; i++ {
		size, unit = size/1024, sizeUnits[i:i+1]
	}
	return strconv.FormatInt(size, 10) + unit
}
