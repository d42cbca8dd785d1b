#!/bin/sh
# usage: setup.sh USER...
#
# Installs what this machine lacks of the things that needs.txt lists for the
# given users: modules, engines, "race", "slow" and "cluster".
set -eu
PATH=$PATH:/usr/sbin

present() {
	case $1 in
	*.h) echo "#include <$1>" | cc -E - ;;
	/*) [ -e "$1" ] ;;
	*) command -v "$1" ;;
	esac >/dev/null 2>&1
}

missing=$(grep -v '^#' "$(dirname "$0")/needs.txt" | while read -r thing package users; do
	for user; do
		case " $users " in *" $user "*)
			present "$thing" || printf ' %s' "$package"
			break
			;;
		esac
	done
done)
[ -n "$missing" ] || exit 0

sudo=
[ "$(id -u)" = 0 ] || sudo=sudo
if ! present apt-get || ! present "${sudo:-env}"; then
	echo "The tests need these Debian packages or their equivalents, and without apt-get and root's rights they cannot be installed:$missing" >&2
	exit 1
fi

echo "Installing for the tests, with ${sudo:+sudo }apt-get:$missing"
# Debian starts a daemon on installation unless policy-rc.d forbids it, and the
# tests start their own.
policy=/usr/sbin/policy-rc.d
if [ ! -e $policy ]; then
	trap '$sudo rm -f $policy' EXIT
	trap 'exit 1' HUP INT TERM
	printf '#!/bin/sh\nexit 101\n' | $sudo install -m 755 /dev/stdin $policy
fi
$sudo apt-get update -qq
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $missing >/dev/null
