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
		`password authentication failed`:                 `password authentication failed`,
	} {
		if got := HidePasswords(text); got != want {
			t.Errorf("%s became %s, want %s", text, got, want)
		}
	}
}
