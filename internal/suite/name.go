package suite

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/benchpipe/benchpipe/internal/script"
)

// maxIdentifier is where the server would cut a name, and so take it for another.
const maxIdentifier = 63

// identifier is a name as SQL writes it.
const identifier = `(?:"(?:[^"\x00]|"")+"|[^\x00-\x40\x5b-\x5e\x60\x7b-\x7f][^\x00-\x23\x25-\x2f\x3a-\x40\x5b-\x5e\x60\x7b-\x7f]*)`

var (
	qualifiedName = regexp.MustCompile(`^(?:(` + identifier + `)\.)?(` + identifier + `)$`)
	columnName    = regexp.MustCompile(`^` + identifier + `$`)
)

// A Name is a table's name as the catalog has it. The schema may be empty.
type Name struct{ Schema, Table string }

// String returns the name for use in SQL.
func (n Name) String() string {
	if n.Schema == "" {
		return Quote(n.Table)
	}
	return Quote(n.Schema) + "." + Quote(n.Table)
}

// Quote makes any text an SQL identifier.
func Quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// Literal makes any text an SQL string, whatever standard_conforming_strings is.
func Literal(text string) string { return "E'" + literalEscapes.Replace(text) + "'" }

var literalEscapes = strings.NewReplacer(`'`, `''`, `\`, `\\`)

func parseName(text string) (Name, error) {
	parts := qualifiedName.FindStringSubmatch(text)
	if parts == nil {
		return Name{}, fmt.Errorf(`want a table's name as SQL writes it, such as orders, shop.orders or "Order Lines", not %.60q`, text)
	}
	return Name{script.CatalogName(parts[1]), script.CatalogName(parts[2])}, nil
}

func parseColumn(text string) (string, error) {
	if !columnName.MatchString(text) {
		return "", errors.New(`want a column's name as SQL writes it, such as id or "Order Date"`)
	}
	return script.CatalogName(text), nil
}
