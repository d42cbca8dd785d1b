package statement

// A Splitter takes the queries of a log apart. It is quicker than Split, since it
// remembers the statements that it has seen. Its zero value is ready for use.
type Splitter struct {
	templates templates
	// tokens is memory for the next query's tokens, which would be most of the garbage.
	tokens []token
}

// Split returns the statements of a query. Other queries may share them or
// their parts, so callers copy what they change.
func (s *Splitter) Split(query string, parameters []Value, syntax StringSyntax) []*Statement {
	if len(query) <= len("ROLLBACK;") && blockBounds[query] != nil {
		return blockBounds[query]
	}
	l := lexer{rest: query, parameters: parameters, syntax: syntax, tokens: s.tokens}
	var all []*Statement
	for l.rest != "" {
		tokens, _ := l.statement()
		if len(tokens) == 0 {
			continue
		}
		all = append(all, s.templates.analyse(&l, query))
		if sql(tokens).hasAtomicBody() {
			break // The rest is a function's body.
		}
	}
	if cap(l.tokens) <= maxTemplateTokens {
		s.tokens = l.tokens
	}
	return all
}

// Split returns the statements of a single query, as a Splitter does.
func Split(query string, parameters []Value, syntax StringSyntax) []*Statement {
	return new(Splitter).Split(query, parameters, syntax)
}

// blockBounds has the statements of the queries with which clients usually begin
// and end their transactions. Those make up much of a log, and are taken apart once.
var blockBounds = splitBlockBounds()

func splitBlockBounds() map[string][]*Statement {
	bounds := map[string][]*Statement{}
	for _, command := range []string{"BEGIN", "COMMIT", "END", "ROLLBACK", "begin", "commit", "end", "rollback"} {
		l := lexer{rest: command}
		tokens, _ := l.statement()
		bounds[command] = []*Statement{l.analyse(tokens)}
		bounds[command+";"] = bounds[command]
	}
	return bounds
}

// analyse finds out all about the lexer's latest statement, whose tokens it is given and may change.
func (l *lexer) analyse(q sql) *Statement {
	fault := l.fault
	s := &Statement{LeftOut: fault}
	if fault == NoParameters && q.is(0, " prepare create ") {
		fault = "" // These are the parameters of what it defines.
	}
	inScript := q
	if fault == "" {
		inScript = s.classify(q)
	}
	s.findEffect(q, fault, l.rest, l.syntax)
	if fault == "" {
		s.Context = q.contextChange()
	}
	if s.LeftOut == "" {
		s.Result = q.result(s.Accesses)
		s.extract(inScript, l.hints)
	}
	return s
}
