package order

import "github.com/benchpipe/benchpipe/internal/trace"

// outsideAction returns the first thing in a routine's source that reaches outside
// the database, or "". Strings count only in a routine that runs dynamic SQL.
func outsideAction(source string) string {
	t := tokensOf(source, hasWord(source, true, "execute"))
	t.dropSignatures()
	inCopy := false
	for i, token := range t {
		switch {
		case t.is(i+1, "(") && trace.IsOutsideFunction(token):
			return token
		case t.is(i+1, ".") && t.is(i+3, "(") && trace.IsOutsideSchema(token):
			return token + "." + t.at(i+2)
		case token == "copy":
			inCopy = inCopy || t.mayStartStatement(i)
		case token == ";":
			inCopy = false
		case inCopy && (token == "to" || token == "from" && t.is(i+1, "program")):
			return "COPY" // A routine has no client, so this names a file or a program.
		}
	}
	return ""
}
