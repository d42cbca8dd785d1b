package result

// NewestAgainstValid checks the work of a history's newest point against that of
// the latest valid point before it, so that a fault does not pass on its second
// night. It returns nil if that point is valid, and otherwise a comparison without
// changes.
func (h *History) NewestAgainstValid(criteria Criteria) *Comparison {
	var latest *Comparison
	valid := h.Points[0]
	for _, point := range h.Points[1:] {
		latest = &Comparison{Old: valid, New: point, Part: h.Part, Differences: Differences(valid.Counted(), point.Counted())}
		latest.checkValidity(criteria)
		if latest.Verdict != Invalid || h.isAccepted(point, latest) || hasOwnFlaw(valid) && !hasOwnFlaw(point) {
			// A first point that was flawed in itself is no reference for the others.
			latest = nil
			valid = point
		}
	}
	return latest
}

// hasOwnFlaw reports whether a configuration is invalid whatever it is set against.
func hasOwnFlaw(side *Configuration) bool {
	alone := &Comparison{Old: side, New: side}
	return len(alone.declaredFlaws())+len(alone.failingScripts()) > 0
}

// isAccepted reports whether the user has accepted a point whose work has changed.
func (h *History) isAccepted(point *Configuration, c *Comparison) bool {
	return point == h.accepted && c.OnlyWorkDiffers()
}
