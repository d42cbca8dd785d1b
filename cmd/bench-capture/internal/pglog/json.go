package pglog

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"time"
)

var errNotJSONLog = errors.New("this is not an entry of a jsonlog, of CloudNativePG or of Cloud Logging")

// A jsonRecord is one object in any of the three kinds of JSON that hold a log.
type jsonRecord struct {
	// These are the server's own jsonlog. Cloud Logging has a timestamp too.
	Timestamp   string      `json:"timestamp"`
	Session     string      `json:"session_id"`
	Process     json.Number `json:"pid"`
	User        string      `json:"user"`
	Database    string      `json:"dbname"`
	Application string      `json:"application_name"`
	Transaction string      `json:"vxid"`
	Severity    string      `json:"error_severity"`
	SQLState    string      `json:"state_code"`
	Message     string      `json:"message"`
	Detail      string      `json:"detail"`
	Statement   string      `json:"statement"`

	// These are CloudNativePG's, whose own messages have no record.
	Level  string          `json:"level"`
	Pod    string          `json:"logging_pod"`
	Record *operatorRecord `json:"record"`

	// These are Cloud Logging's, whose audit entries have no text.
	InsertID    string `json:"insertId"`
	TextPayload string `json:"textPayload"`
	Resource    struct {
		Labels struct {
			Instance string `json:"database_id"`
		} `json:"labels"`
	} `json:"resource"`
}

// An operatorRecord is a row of a csvlog, as CloudNativePG passes it on.
type operatorRecord struct {
	Time        string `json:"log_time"`
	Session     string `json:"session_id"`
	Process     string `json:"process_id"`
	User        string `json:"user_name"`
	Database    string `json:"database_name"`
	Application string `json:"application_name"`
	Transaction string `json:"virtual_transaction_id"`
	Severity    string `json:"error_severity"`
	SQLState    string `json:"sql_state_code"`
	Message     string `json:"message"`
	Detail      string `json:"detail"`
	Statement   string `json:"query"`
}

// readJSONLines reads a file that has an object on each line.
func (r *Reader) readJSONLines(input io.Reader, start Place) error {
	payloads := &payloadQueue{assembler: r.assembler}
	err := eachLine(input, start, func(line []byte, place Place, whole bool) error {
		if len(bytes.TrimSpace(line)) == 0 {
			return nil
		}
		if !whole && !json.Valid(line) {
			return place.wrap(ErrCutOff)
		}
		return r.addJSON(line, place, payloads)
	})
	return payloads.flushAfter(err)
}

// readJSONValues reads indented objects, or an array of objects, as gcloud and jq print them.
func (r *Reader) readJSONValues(input io.Reader, place Place, isArray bool) error {
	payloads := &payloadQueue{assembler: r.assembler}
	rationed := &rationedReader{input: input, left: maxEntryBytes}
	values := json.NewDecoder(rationed)
	if isArray {
		_, _ = values.Token() // The caller has seen the bracket.
		place.Line++
	}
	for values.More() {
		var object json.RawMessage
		if err := values.Decode(&object); err != nil {
			return payloads.flushAfter(readError(place, err))
		}
		if err := r.addJSON(object, place, payloads); err != nil {
			return err
		}
		place.Line += 1 + bytes.Count(object, []byte("\n"))
		rationed.left = maxEntryBytes
	}
	if isArray {
		if _, err := values.Token(); err != nil {
			return payloads.flushAfter(place.wrap(ErrCutOff))
		}
	}
	if _, err := values.Token(); !errors.Is(err, io.EOF) {
		return place.wrap(errors.New("more follows the end of the JSON; give each download as a file of its own"))
	}
	return payloads.flushAfter(nil)
}

// addJSON takes one object.
func (r *Reader) addJSON(object []byte, place Place, payloads *payloadQueue) error {
	var record jsonRecord
	err := json.Unmarshal(object, &record)
	switch {
	case record.Level != "" && record.Record == nil:
		return nil // The operator's own messages use some of the same keys for other things.
	case err != nil:
		return place.wrap(errNotJSONLog)
	case record.TextPayload != "":
		at, _ := time.Parse(time.RFC3339Nano, record.Timestamp) // Without times, the order stays.
		return payloads.add(payload{text: record.TextPayload, server: record.Resource.Labels.Instance, at: at, place: place})
	case record.InsertID != "":
		return nil
	}
	entry := record.entry()
	if entry.Severity == "" && record.Record == nil {
		return place.wrap(errNotJSONLog)
	}
	entry.Place = place
	return r.deliverRecord(entry)
}

func (j *jsonRecord) entry() *Entry {
	if row := j.Record; row != nil {
		return &Entry{
			Time: row.Time, Session: j.Pod + " " + row.Session, Process: row.Process, Transaction: row.Transaction,
			User: row.User, Database: row.Database, Application: row.Application,
			Severity: row.Severity, SQLState: row.SQLState, Message: row.Message, Detail: row.Detail, Statement: row.Statement,
		}
	}
	return &Entry{
		Time: j.Timestamp, Session: j.Session, Process: j.Process.String(), Transaction: j.Transaction,
		User: j.User, Database: j.Database, Application: j.Application,
		Severity: j.Severity, SQLState: j.SQLState, Message: j.Message, Detail: j.Detail, Statement: j.Statement,
	}
}
