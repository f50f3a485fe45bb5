# shellcheck shell=bash disable=SC2154 # variables are shared with lib.sh
# What --waits costs, and how right it is.  DB_BENCH may name leveldb's db_bench.

bench_waits() {
	local plain="GMON_DETAIL=data $preload" round truth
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
	bench_db "$plain" "$waits"
	rm -rf data turns
}

# write_time COMMAND... prints the seconds for a megabyte, from db_bench's own rate.
write_time() {
	"$@" --threads=8 --num=2000 --benchmarks=fillrandom 2>/dev/null | awk '/MB.s/ { printf "%f ", 1 / $(NF - 1) }'
}

# Of the sums of two columns of ./rounds, with its standard error.
ratio_of_sums() {
	awk -v i="$1" -v j="$2" '{ x[NR] = $i; y[NR] = $j; xs += $i; ys += $j } END {
		for (n = 1; n <= NR; n++) squares += (x[n] - y[n] * xs / ys) ^ 2
		printf "%.3f ±%.3f", xs / ys, sqrt(squares) / ys }' rounds
}

# On several cores, db_bench's speed varies by a third with where its threads happen to run.  So
# those runs are short and many.  Sharing one core has little noise, but also fewer waits.
bench_db() {
	local plain=$1 waits=$2 program=${DB_BENCH:-db_bench} db command end=$((SECONDS + 55))
	db=$(mktemp -d -p /dev/shm)
	command="$program --threads=8 --num=5000 --reads=25000 --benchmarks=fillrandom,readrandom,fillrandom,readrandom"
	measure_together 5 4 "$command --db=$db/a" "$plain $command --db=$db/b" "$waits $command --db=$db/c"
	row "db_bench, 8 threads on one core: throughput under gmon run" "$(median %.3f 'cpu(1) / cpu(2)')"
	row "the same with --waits" "$(median %.3f 'cpu(1) / cpu(3)')"
	while ((SECONDS < end)); do
		write_time env "$program" --db="$db/a"
		# shellcheck disable=SC2086 # several settings
		write_time env $waits "$program" --db="$db/a"
		echo
	done >rounds
	row "its writes on all cores, with --waits" "$(ratio_of_sums 1 2)"
	rm -rf "$db"
}
