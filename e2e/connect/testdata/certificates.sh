# Makes, in the current folder, an authority and what it might issue.
key() { openssl genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256 -out "$1.key"; }
authority() { key "$1" && openssl req -x509 -key "$1.key" -subj "/CN=$1" -days 2 -out "$1.crt"; }
issue() { # NAME COMMON-NAME ISSUER [EXTENSION]
	key "$1"
	openssl req -new -key "$1.key" -subj "/CN=$2" |
		openssl x509 -req -CA "$3.crt" -CAkey "$3.key" -days 2 -extfile <(echo "${4:-basicConstraints=CA:FALSE}") -out "$1.crt"
}
list() { # FILE ISSUER [OPTION]...
	openssl ca -config ca.cnf -cert "$2.crt" -keyfile "$2.key" -gencrl -out "$1" "${@:3}"
}
printf '[ca]\ndefault_ca=c\n[c]\ndatabase=index\ndefault_md=sha256\ndefault_crl_days=2\n' >ca.cnf
touch index

authority root
authority stranger
issue middle middle root basicConstraints=CA:TRUE
issue server '*.db.test' middle
cat server.crt middle.crt >chain.crt
issue client postgres root

list root.crl root
list middle.crl middle
list old.crl middle -crl_lastupdate 20200101000000Z -crl_nextupdate 20200102000000Z
echo 01 >number && echo crlnumber=number >>ca.cnf # version 2 from here on
openssl ca -config ca.cnf -cert middle.crt -keyfile middle.key -revoke server.crt
list revoking.crl middle
cat root.crl middle.crl >clean.crl
cat root.crl revoking.crl >revoked.crl
cat root.crl old.crl >expired.crl
mkdir clean revoked
cp root.crl middle.crl clean
cp root.crl revoking.crl revoked
openssl rehash clean revoked

openssl pkcs8 -topk8 -in client.key -passout pass:sesame -out pkcs8.key
openssl ec -in client.key -aes256 -passout pass:sesame -out legacy.key
openssl pkcs8 -topk8 -in client.key -nocrypt -outform DER -out der.key
openssl ec -in client.key -outform DER -out sec1.key
sed 's/$/\r/' client.key >crlf.key
cat client.crt client.key >both.key
chmod 600 ./*.key
install -m 644 client.key open.key

mkdir -p revoking/.postgresql known/.postgresql
cp root.crt revoking/.postgresql
cp revoked.crl revoking/.postgresql/root.crl
cp client.crt known/.postgresql/postgresql.crt
cp -p client.key known/.postgresql/postgresql.key
