package expr

// Slot stands for a variable's name at run time.
type Slot int32

// Symbols maps variable names to slots. All scripts of a run share one table,
// which must be complete before the first [NewEnv]. The zero value is empty.
type Symbols struct {
	// PgbenchOnly confines the scripts to pgbench's language.
	PgbenchOnly bool

	slots     map[string]Slot
	names     []string
	functions map[string]*definition
}

// Slot returns the slot of a name, adding it if it is new.
func (s *Symbols) Slot(name string) Slot {
	slot, known := s.slots[name]
	if !known {
		if s.slots == nil {
			s.slots = map[string]Slot{}
		}
		slot = Slot(len(s.names))
		s.slots[name] = slot
		s.names = append(s.names, name)
	}
	return slot
}

// Find returns the slot of a name that a script mentions.
func (s *Symbols) Find(name string) (slot Slot, mentioned bool) {
	slot, mentioned = s.slots[name]
	return slot, mentioned
}

// Name returns the name that a slot stands for.
func (s *Symbols) Name(slot Slot) string { return s.names[slot] }

// Hidden returns a new slot that no name stands for.
func (s *Symbols) Hidden() Slot {
	s.names = append(s.names, "")
	return Slot(len(s.names) - 1)
}

// IsNameByte reports whether c may be part of a variable's name.
func IsNameByte(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || c == '_' || c >= 0x80 || IsDigit(c)
}

// ValidName reports whether a variable may have this name.
func ValidName[T string | []byte](name T) bool {
	return len(name) > 0 && !IsDigit(name[0]) && Span(name, 0, IsNameByte) == len(name)
}
