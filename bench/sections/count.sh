# shellcheck shell=bash disable=SC2154 # variables are shared with lib.sh
# What counting without -pg costs, and how much it covers.

count_run="GMON_CACHE=plans $prefix/bin/gmon run -q --no-names --count --"

count_peers() {
	local name=$1 arguments="1 $2"
	if has valgrind; then
		measure 3 "./$name.plain $arguments" "valgrind -q --tool=callgrind --callgrind-out-file=/dev/null ./$name.plain $arguments"
		row callgrind "$(median %.0fx 'cpu(2) / cpu(1)')"
	else
		skip callgrind valgrind
	fi
	has uftrace || { skip uftrace uftrace && return; }
	measure 3 "./$name.plain $arguments" "uftrace record -P . --no-libcall --no-event ./$name.plain $arguments"
	row "uftrace -P ., which saw $(uftrace report -f call | awk '$1 ~ /^[0-9]+$/ { sum += $1 } END { printf "%.0f", sum }') calls" \
		"$(median %.0fx 'cpu(2) / cpu(1)')"
	rm -rf uftrace.data*
}

# The peers get a shorter run, whose calls are given for comparison.
count_work() {
	local name=$1 arguments="1 $2" compiler sources flags label index=2
	build "$name"
	choose_tools "$name" -fpatchable-function-entry=5
	"$compiler" "${flags[@]}" "${sources[@]}" -o "$name.nops" -lm
	measure 1 "$count_run ./$name.plain 1 $3"
	printf '\n%s: CPU time over that of the plain run; --count saw %s calls in the short one\n' "$name" "$(recorded_arcs)"
	measure "$rounds" "./$name.plain $arguments" "$count_run ./$name.plain $arguments" "./$name.nops $arguments" \
		"$preload GMON_COUNT=1 ./$name.nops $arguments" "./$name.linked $arguments" "./$name.glibc $arguments"
	for label in "gmon run --count" "NOPs, unprofiled" "NOPs, GMON_COUNT=1" "-pg -lgmon" "-pg with glibc"; do
		row "$label" "$(median %.2fx "cpu($index) / cpu(1)")"
		index=$((index + 1))
	done
	count_peers "$name" "$3"
}

bench_count() {
	[[ $(uname -m) == x86_64 ]] || { echo "  count: skipped, as it needs x86-64" && return; }
	count_work fib 512 32
	! available duktape || count_work duktape 512 32
	! available json || count_work json 512 32
}

# gcc's own compiler is a large program that is sure to be here.
bench_planning() {
	local large text
	[[ $(uname -m) == x86_64 ]] || { echo "  planning: skipped, as it needs x86-64" && return; }
	large=$(gcc -print-prog-name=cc1)
	text=$(size -A "$large" | awk '$1 == ".text" { print $2 / 1e6 }')
	printf '\nPlanning for cc1, which has %.1f MB of text\n' "$text"
	measure 5 "$prefix/bin/gmon plan --json $large"
	row "seconds for 10 MB" "$(median %.2f "elapsed(1) * 10 / $text")"
	measure 1 "$count_run $large -quiet /dev/null -o /dev/null"
	measure 9 "${count_run/--count /} $large -quiet /dev/null -o /dev/null" "$count_run $large -quiet /dev/null -o /dev/null" \
		"${count_run/--no-names /} $large -quiet /dev/null -o /dev/null"
	row "what --count adds to a run, once the plan is kept" "$(median '%.0f ms' '1000 * (elapsed(2) - elapsed(1))')"
	row "what saving its names adds to that" "$(median '%.0f ms' '1000 * (elapsed(3) - elapsed(2))')"
}
