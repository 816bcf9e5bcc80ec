#!/usr/bin/env bash
# Runs each fuzz test in turn, for FUZZTIME each. Go fuzzes only one at a time.
set -euo pipefail
cd "$(dirname "$0")/.."

failed=0
while IFS=: read -r file declaration; do
	name=${declaration#func }
	echo "$name"
	go test -vet=off -run '^$' -fuzz "^$name\$" -fuzztime "${FUZZTIME:-10s}" "./$(dirname "$file")" </dev/null | grep -v '^fuzz: ' || failed=1
done < <(git grep -oE '^func Fuzz[A-Za-z0-9]+' -- '*_test.go')
exit $failed
