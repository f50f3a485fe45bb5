# shellcheck shell=bash disable=SC2154 # variables are shared with lib.sh
# What --waits costs, and how right it is.  DB_BENCH may name leveldb's db_bench.

bench_waits() {
	local plain="GMON_DETAIL=data $preload" round truth job command
	local waits="GMON_DETAIL=data LD_PRELOAD=$prefix/lib/gmon/libgmon-waits.so:${preload#*=}"
	printf '\nWaits\n'
	gcc -O2 -g -pthread "$source/bench/work/locks.c" -o locks
	measure "$rounds" "$plain ./locks free" "$waits ./locks free"
	row "ns for a free lock and unlock, under gmon run" "$(median %.1f 'cpu(1) * 100')"
	row "ns that --waits adds" "$(median %.1f '(cpu(2) - cpu(1)) * 100')"
	measure 3 "$plain ./locks million" "$waits ./locks million"
	row "KiB that it adds, with waits for a million locks" "$(median %.0f 'kib(2) - kib(1)')"
	for ((round = 0; round < 3; round++)); do
		truth=$("$prefix/bin/gmon" run -q --waits -o turns -- ./locks turns)
		"$prefix/bin/gmon" waits --json turns | jq ".waits[] | select(.object == \"lock\") | .seconds / $truth"
	done >rounds
	row "time waited, over what the program measured" "$(median %.3f 'cpu(1)')"
	has "${DB_BENCH:-db_bench}" || { skip db_bench "leveldb's db_bench" && return; }
	for job in "fillrandom --num=15000" "readrandom --use_existing_db=1 --num=15000 --reads=50000"; do
		command="${DB_BENCH:-db_bench} --db=db --threads=8 --benchmarks=$job"
		measure "$rounds" "$command" "$plain $command" "$waits $command"
		row "db_bench ${job%% *}, 8 threads: throughput under gmon run" "$(median %.3f 'elapsed(1) / elapsed(2)')"
		row "the same with --waits" "$(median %.3f 'elapsed(1) / elapsed(3)')"
	done
	rm -rf data db turns
}
