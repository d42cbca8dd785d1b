package experiment

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"

	"github.com/benchpipe/benchpipe/cmd/bench-run/internal/dbcopy"
	"github.com/benchpipe/benchpipe/pkg/pgconnect"
)

// openDatabase returns the database of a set-up: the target's own, or else a new
// copy of it. --before-each has been run on it. The caller must release it.
//
// Of several shards only the first copies and runs the command, and the others
// wait for that.
func (e *Experiment) openDatabase(ctx context.Context, environment Environment, labels map[string]string, copied bool) (*Database, error) {
	if copied {
		return e.openCopy(ctx, environment, labels)
	}
	db := newDatabase(environment, environment.Target.config)
	return db, e.beforeEach(ctx, db, labels)
}

func (e *Experiment) openCopy(ctx context.Context, environment Environment, labels map[string]string) (*Database, error) {
	target := environment.Target
	source, err := e.copySource(ctx, target)
	if err != nil {
		return nil, target.wrapError(err)
	}
	// All shards arrive at the same tag for a set-up.
	e.copiesOpened++
	sum := sha256.Sum256(fmt.Appendln(nil, e.options.Load.RunID, target.config.Database, e.copiesOpened))
	tag := fmt.Sprintf("%x", sum[:4])

	if !e.options.Leads() {
		if err := e.meetings.Follow(ctx, source.Outside); err != nil {
			return nil, err
		}
		config, err := source.Find(ctx, tag)
		if err != nil {
			return nil, target.wrapError(err)
		}
		return newCopiedDatabase(environment, config), nil
	}

	made, err := source.Make(ctx, tag)
	if err != nil {
		return nil, target.wrapError(err)
	}
	db := newCopiedDatabase(environment, made.Config)
	db.ownCopy = made
	if e.options.BeforeEach != "" {
		err = e.runBeforeEach(ctx, db, labels)
	}
	if err == nil && e.meetings != nil {
		err = e.meetings.Follow(ctx, source.Outside)
	}
	if err != nil {
		db.release()
		return nil, err
	}
	return db, nil
}

// copySource returns what a target's copies are made from. The first call also
// removes what killed runs have left on its server.
func (e *Experiment) copySource(ctx context.Context, target *Target) (*dbcopy.Source, error) {
	if target.copySource != nil {
		return target.copySource, nil
	}
	source, err := dbcopy.NewSource(ctx, target.config, target.Warn)
	if err != nil {
		return nil, e.persona.SetupError(err)
	}
	if e.options.Leads() {
		removed, err := source.RemoveLeftovers(ctx)
		if err != nil {
			return nil, err
		}
		for _, name := range removed {
			e.env.Infof("%sremoved the copy %s, which an earlier run had left", target.prefix(), name)
		}
	}
	target.copySource = source
	return source, nil
}

func newCopiedDatabase(environment Environment, config *pgconnect.Config) *Database {
	db := newDatabase(environment, config)
	db.IsCopy = true
	return db
}

// Environ returns the environment for the user's commands. With a copy, its PG*
// variables lead there.
func (db *Database) Environ() []string {
	if db.IsCopy {
		return db.plain.Environ()
	}
	return os.Environ()
}

// betweenSetups returns where shards meet while none may be connected to a copy.
func (db *Database) betweenSetups() *pgconnect.Config {
	if db.IsCopy {
		return db.Target.copySource.Outside
	}
	return db.ForSetup
}

// release removes the database, if it is a copy that this process has made.
func (db *Database) release() {
	if db.ownCopy != nil {
		db.ownCopy.Remove()
	}
}
