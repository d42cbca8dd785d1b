package cli

import "testing"

func TestHidePasswords(t *testing.T) {
	for text, want := range map[string]string{
		`(first is "postgres://me:s3cret@db:5432/x")`:    `(first is "postgres://me:***@db:5432/x")`,
		`(first is "PGPASSWORD=s3cret")`:                 `(first is "PGPASSWORD=***")`,
		`postgresql://:p@ss@db`:                          `postgresql://:***@db`,
		`"postgres://db/x?password=s3cret": bad`:         `"postgres://db/x?password=***": bad`,
		`value "host=db password=a&b" for`:               `value "host=db password=***" for`,
		`sslpassword = 'two \' words' user=me`:           `sslpassword = *** user=me`,
		`postgres://me@db:5432/x postgres://db:5432/a@b`: `postgres://me@db:5432/x postgres://db:5432/a@b`,
		`"postgres://me:pa/ss@db/x": bad, ask me@home`:   `"postgres://me:***@db/x": bad, ask me@home`,
		`open postgres://me:pa ss@db/x: no such file`:    `open postgres://me:***@db/x: no such file`,
		`postgres://me:2024/p@s s@db:5432`:               `postgres://me:***@db:5432`,
		`postgres://me@srv:a"b@db postgres://me:c d@db`:  `postgres://me@srv:***@db postgres://me:***@db`,
		`postgres://[::1]:5432/x?user=me@corp`:           `postgres://[::1]:5432/x?user=me@corp`,
		`password authentication failed`:                 `password authentication failed`,
	} {
		if got := HidePasswords(text); got != want {
			t.Errorf("%s became %s, want %s", text, got, want)
		}
	}
}

func TestHideSecret(t *testing.T) {
	for _, c := range [][3]string{
		{"password", "x", "(hidden)"}, {"dbPass", "x", "(hidden)"}, {"api_key", "x", "(hidden)"}, {"passes", "3", "3"},
		{"remote", "postgres://me:x@db", "postgres://me:***@db"},
		{"pgoptions", `-c app.token=a\ b=c -c work_mem=1GB --o=secret=x`, `-c app.token=*** -c work_mem=1GB --o=secret=***`},
	} {
		if got := HideSecret(c[0], c[1]); got != c[2] {
			t.Errorf("%s=%s became %s, want %s", c[0], c[1], got, c[2])
		}
	}
}
