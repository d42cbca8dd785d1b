package warning

// CopyLeft is the kind of a warning that the subject, a copy of a database, is
// still on the server. It is only printed.
const CopyLeft Kind = "copy_left"
