# shellcheck shell=bash disable=SC2154 # variables are shared with lib.sh
# Whether a cure gains what gmon waits predicts.  DB_BENCH may name leveldb's db_bench.

# compare_cure LABEL COMMAND CURED_COMMAND
compare_cure() {
	local gmon=$prefix/bin/gmon round predicted
	for ((round = 0; round < rounds; round++)); do
		rm -rf waited
		# shellcheck disable=SC2086 # several words
		"$gmon" run -q --waits -o waited -- $2 &>/dev/null
		"$gmon" waits --json waited 2>/dev/null |
			jq '100 * (first(.waits[].gain_seconds | values) // 0) / .elapsed_seconds'
	done >rounds
	predicted=$(median %.0f%% 'cpu(1)')
	measure "$rounds" "$2" "$3"
	row "$1" "predicted $predicted, measured $(median %.0f%% '100 - 100 * elapsed(2) / elapsed(1)')"
}

bench_cures() {
	local label arguments db write
	printf '\nThe share of the elapsed time that a cure saves\n'
	gcc -O2 -g -pthread "$source/bench/work/cures.c" -o cures
	while IFS=: read -r label arguments; do
		compare_cure "$label" "./cures $arguments" "./cures $arguments cured"
	done <<-END
		2 threads, a lock held for 80% of the work:lock 2 80000 20000 1500
		2 threads, a lock held for 30% of the work:lock 2 30000 70000 1500
		2 threads, a lock held briefly and often:lock 2 300 300 200000
		8 threads, a lock held for 80% of the work:lock 8 80000 20000 400
		8 threads, a lock held for 30% of the work:lock 8 30000 70000 400
		8 threads, a lock held briefly and often:lock 8 300 300 50000
		4 threads, a lock held during I/O:lock 4 -1000 -1000 60
		2 threads, turns on a condition:turns 2 20000 5000 5000
		2 threads, unequal work before a barrier:barrier 2 400000 200000 250
		8 threads, unequal work before a barrier:barrier 8 400000 200000 60
	END
	has "${DB_BENCH:-db_bench}" || { skip db_bench "leveldb's db_bench" && return; }
	db=$(mktemp -d -p /dev/shm)
	write="${DB_BENCH:-db_bench} --benchmarks=fillrandom --num=50000"
	echo "$write --db=$db/a & $write --db=$db/b; wait" >apart
	compare_cure "db_bench, 2 writers, then a database each" "$write --threads=2 --db=$db/a" "sh apart"
	rm -rf "$db"
}
