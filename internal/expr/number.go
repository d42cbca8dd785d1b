package expr

// Number computes the expression as double() would convert it. NULL is an error.
func (x *Expr) Number(e *Env) (float64, error) {
	v, err := x.Eval(e)
	if err != nil {
		return 0, err
	}
	if v = e.convert(v, (*Env).toDouble); v.kind == failed {
		return 0, e.err
	}
	return v.double(), nil
}
