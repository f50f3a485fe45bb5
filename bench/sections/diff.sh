# shellcheck shell=bash disable=SC2154 # variables are shared with lib.sh
# How often gmon diff sees a change that is not there, and misses one that is.

# alarms BEFORE AFTER prints 1 or 0 for whether any verdict is not "same", and then for the gate.
alarms() {
	local status=0
	"$prefix/bin/gmon" diff --json --fail-over calls=0.5%,time=10% "$@" >compared 2>errors || status=$?
	((status == 0 || status == 3 || status == 4)) || { cat errors >&2 && exit 1; }
	echo "$(grep -o '"verdict":"[a-z ]*"' compared | grep -Ec '"(more|fewer|slower|faster|new|gone)' | awk '{ print ($1 > 0) }') $((status == 3))"
}

bench_diff() {
	local comparisons=${COMPARISONS:-100} turn run side
	printf '\ngmon diff, in %d comparisons of a program with 64 functions\n' "$comparisons"
	gcc -O2 -g -pg -pthread "$source/bench/work/many.c" -o many
	for ((turn = 0; turn < comparisons; turn++)); do
		rm -rf before after more
		mkdir before after
		for run in 1 2 3; do
			for side in before after; do
				"$prefix/bin/gmon" run -q -o "$side/$run" -- ./many 1 1500
			done
		done
		MORE=1 "$prefix/bin/gmon" run -q -o more -- ./many 1 1500
		echo "$(alarms before/1 after/1) $(alarms before after) $(alarms before/3 more)" \
			"$(grep -c '"name":"step_35".*"verdict":"more calls"[^{]*"over_limits":\["calls"' compared)"
	done >outcomes
	count() { awk -v column="$1" '{ sum += $column } END { print sum }' outcomes; }
	row "unchanged, 1 run a side: with any verdict but same" "$(count 1)"
	row "  failing calls=0.5%,time=10%" "$(count 2)"
	row "unchanged, 3 runs a side: with any verdict but same" "$(count 3)"
	row "  failing calls=0.5%,time=10%" "$(count 4)"
	row "1% more calls of one function: caught, and named" "$(count 7)"
}
