package suite

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/benchpipe/benchpipe/internal/expr"
)

// A formula is one NAME = EXPRESSION of a rows file or of the functions file.
type formula struct{ name, source, origin string }

var (
	formulaLine = regexp.MustCompile(`(?s)^((?:"[^"]*"|[^"=])+?)\s*=(.*)$`)
	signature   = regexp.MustCompile(`^([A-Za-z_]\w*)\s*\((.*)\)$`)
)

// formulas splits a file. As in scripts, a backslash at the end continues a line.
func (s *Suite) formulas(file string) ([]formula, error) {
	var formulas []formula
	lines := strings.Split(s.texts[file], "\n")
	for i := 0; i < len(lines); i++ {
		origin, line := fmt.Sprintf("%s:%d", s.Path(file), i+1), strings.TrimSpace(lines[i])
		if line == "" || strings.HasPrefix(line, "--") {
			continue
		}
		var whole strings.Builder
		for ; strings.HasSuffix(line, `\`) && i+1 < len(lines); line = strings.TrimSpace(lines[i]) {
			whole.WriteString(line[:len(line)-1] + " ")
			i++
		}
		parts := formulaLine.FindStringSubmatch(whole.String() + line)
		if parts == nil {
			return nil, fmt.Errorf("%s: want NAME = EXPRESSION, not %.40q", origin, whole.String()+line)
		}
		if commentsOut(parts[2]) {
			return nil, fmt.Errorf("%s: a comment needs a line of its own", origin)
		}
		formulas = append(formulas, formula{parts[1], parts[2], origin})
	}
	return formulas, nil
}

// commentsOut finds a -- outside quotes, which an expression would take for two signs.
func commentsOut(source string) bool {
	for i, piece := range strings.Split(source, "'") {
		if i%2 == 0 && strings.Contains(piece, "--") {
			return true
		}
	}
	return false
}

// Define adds the suite's functions to the language. It must come before
// anything that calls them is parsed.
func (s *Suite) Define(symbols *expr.Symbols) error {
	formulas, err := s.formulas(functionsFile)
	if err != nil {
		return err
	}
	for _, f := range formulas {
		parts := signature.FindStringSubmatch(f.name)
		if parts == nil {
			return fmt.Errorf("%s: want NAME(PARAMETER, ...) = EXPRESSION, not %.40q", f.origin, f.name)
		}
		var parameters []string
		if strings.TrimSpace(parts[2]) != "" {
			parameters = splitList(parts[2])
		}
		if err := symbols.Define(parts[1], parameters, f.source); err != nil {
			return syntaxError(f.origin, f.name, err)
		}
	}
	return nil
}

func syntaxError(origin, name string, err *expr.SyntaxError) error {
	return fmt.Errorf("%s: %s: %w", origin, name, err)
}
