package pgconnect

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
)

// settings maps libpq's connection keywords to their values.
type settings map[string]string

// A treatment is what happens to a keyword.
type treatment int

const (
	byPgconn treatment = iota + 1 // pgconn understands it, or rightly sends it to the server
	byUs
	harmless    // has no effect on the connections that we can make
	unsupported // ignoring it would weaken a check or change the session
)

type keyword struct {
	treatment treatment
	variable  string // the environment variable that sets it, if any
}

// keywords holds every keyword of libpq 18. pgconn would send those that it
// does not know to the server, as settings.
var keywords = map[string]keyword{
	"host":                      {byPgconn, "PGHOST"},
	"port":                      {byPgconn, "PGPORT"},
	"dbname":                    {byPgconn, ""},
	"user":                      {byPgconn, "PGUSER"},
	"password":                  {byPgconn, "PGPASSWORD"},
	"options":                   {byPgconn, "PGOPTIONS"},
	"application_name":          {byPgconn, "PGAPPNAME"},
	"client_encoding":           {byPgconn, "PGCLIENTENCODING"},
	"replication":               {byPgconn, ""},
	"connect_timeout":           {byPgconn, "PGCONNECT_TIMEOUT"},
	"channel_binding":           {byPgconn, "PGCHANNELBINDING"},
	"require_auth":              {byPgconn, "PGREQUIREAUTH"},
	"min_protocol_version":      {byPgconn, "PGMINPROTOCOLVERSION"},
	"max_protocol_version":      {byPgconn, "PGMAXPROTOCOLVERSION"},
	"sslmode":                   {byUs, "PGSSLMODE"},
	"sslnegotiation":            {byPgconn, "PGSSLNEGOTIATION"},
	"sslcert":                   {byUs, "PGSSLCERT"},
	"sslcertmode":               {byPgconn, "PGSSLCERTMODE"},
	"sslkey":                    {byUs, "PGSSLKEY"},
	"sslpassword":               {byUs, ""},
	"sslrootcert":               {byUs, "PGSSLROOTCERT"},
	"sslsni":                    {byPgconn, "PGSSLSNI"},
	"target_session_attrs":      {byPgconn, "PGTARGETSESSIONATTRS"},
	"hostaddr":                  {byUs, "PGHOSTADDR"},
	"service":                   {byUs, ""},
	"passfile":                  {byUs, "PGPASSFILE"},
	"fallback_application_name": {byUs, ""},
	"load_balance_hosts":        {byUs, "PGLOADBALANCEHOSTS"},
	"keepalives":                {byUs, ""},
	"keepalives_idle":           {byUs, ""},
	"keepalives_interval":       {byUs, ""},
	"keepalives_count":          {byUs, ""},
	"tcp_user_timeout":          {byUs, ""},
	"requiressl":                {byUs, "PGREQUIRESSL"},
	"ssl_min_protocol_version":  {byUs, "PGSSLMINPROTOCOLVERSION"},
	"ssl_max_protocol_version":  {byUs, "PGSSLMAXPROTOCOLVERSION"},
	"gssencmode":                {byUs, "PGGSSENCMODE"},
	"sslcompression":            {harmless, ""},
	"krbsrvname":                {harmless, ""},
	"gsslib":                    {harmless, ""},
	"gssdelegation":             {harmless, ""},
	"sslcrl":                    {byUs, "PGSSLCRL"},
	"sslcrldir":                 {byUs, "PGSSLCRLDIR"},
	"sslkeylogfile":             {unsupported, ""},
	"requirepeer":               {unsupported, "PGREQUIREPEER"},
	"scram_client_key":          {unsupported, ""},
	"scram_server_key":          {unsupported, ""},
	"oauth_issuer":              {unsupported, ""},
	"oauth_client_id":           {unsupported, ""},
	"oauth_client_secret":       {unsupported, ""},
	"oauth_scope":               {unsupported, ""},
}

func environment() settings {
	s := settings{}
	for name, keyword := range keywords {
		if keyword.variable != "" {
			s[name] = os.Getenv(keyword.variable)
		}
	}
	return s
}

// fill adds the values of a weaker source where s has none.
func (s settings) fill(weaker settings) {
	for name, value := range weaker {
		if _, present := s[name]; !present && value != "" {
			s[name] = value
		}
	}
}

func (s settings) check() error {
	for _, name := range slices.Sorted(maps.Keys(s)) {
		if keywords[name].treatment == unsupported && s[name] != "" {
			return fmt.Errorf("connection option %q is not supported: remove it", name)
		}
	}
	if s["gssencmode"] == "require" {
		return errors.New("gssencmode=require is not supported: use TLS (sslmode=require)")
	}
	return errors.Join(
		s.oneOf("gssencmode", "disable", "prefer"),
		s.oneOf("load_balance_hosts", "disable", "random"),
		s.oneOf("sslmode", "disable", "allow", "prefer", "require", "verify-ca", "verify-full"),
		s.oneOf("sslnegotiation", "postgres", "direct"),
		s.oneOf("target_session_attrs", "any", "read-write", "read-only", "primary", "standby", "prefer-standby"),
	)
}

func (s settings) oneOf(name string, values ...string) error {
	if s[name] == "" || slices.Contains(values, s[name]) {
		return nil
	}
	return fmt.Errorf("invalid %s value: %q (want one of %s)", name, s[name], strings.Join(values, ", "))
}

// integer returns a numeric setting, or fallback if it is not set.
func (s settings) integer(name string, fallback int) (int, error) {
	if s[name] == "" {
		return fallback, nil
	}
	n, err := strconv.ParseInt(strings.TrimSpace(s[name]), 10, 32)
	if err != nil {
		return 0, fmt.Errorf("invalid integer value %q for connection option %q", s[name], name)
	}
	return int(n), nil
}

// forPgconn returns the part that pgconn handles, as a connection string.
func (s settings) forPgconn() string {
	quote := strings.NewReplacer(`\`, `\\`, `'`, `\'`)
	// We read the files, and all that it needs of sslmode is which transports to try.
	mode := s["sslmode"]
	if strings.HasPrefix(mode, "verify-") {
		mode = "require"
	}
	text := fmt.Appendf(nil, "passfile='' sslrootcert='' sslcert='' sslkey='' sslmode=%s ", mode)
	for name, value := range s {
		if keywords[name].treatment == byPgconn && (value != "" || name == "host" || name == "port") {
			text = fmt.Appendf(text, "%s='%s' ", name, quote.Replace(value))
		}
	}
	return string(text)
}
