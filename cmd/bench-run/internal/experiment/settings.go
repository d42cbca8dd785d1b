package experiment

import (
	"fmt"
	"strings"

	"github.com/benchpipe/benchpipe/pkg/cli"
)

// settings returns what shapes a run whatever its work, for the #run line.
// An option that is off is left out.
func (r *Run) settings(demand Demand) map[string]string {
	o := r.experiment.options
	db := r.setup.database
	settings := map[string]string{
		"clients":  fmt.Sprint(demand.Clients),
		"seed":     fmt.Sprint(demand.Seed),
		"host":     db.ForClients.Host,
		"port":     fmt.Sprint(db.ForClients.Port),
		"database": db.Name(),
		"user":     db.ForClients.User,
		"tls":      fmt.Sprint(r.setup.usesTLS),
	}
	switch {
	case demand.Transactions > 0:
		settings["transactions"] = fmt.Sprint(demand.Transactions)
	case r.order.minDuration > 0:
		// The trials of a search have equal settings, however long each is.
		settings["duration"] = o.Duration.String()
	default:
		settings["duration"] = demand.Duration.String()
	}
	if db.IsCopy {
		settings["copy"] = "true"
	}
	if o.Load.Warmup > 0 {
		settings["warmup"] = o.Load.Warmup.String()
	}
	var objective []string
	for _, condition := range o.Load.Objective {
		objective = append(objective, condition.String())
	}
	if objective != nil {
		settings["objective"] = strings.Join(objective, ", ")
	}
	// A copy's options may also have the database's own settings, which can be secrets.
	if pgoptions := strings.TrimSpace(db.Target.config.RuntimeParams["options"]); pgoptions != "" {
		settings["pgoptions"] = cli.HideSecret("pgoptions", pgoptions)
	}
	for name, value := range withoutSecrets(db.Settings) {
		settings["set."+name] = value
	}
	for name, value := range r.setup.probes.serverSettings() {
		settings["server."+name] = value
	}
	return settings
}
