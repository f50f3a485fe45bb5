# shellcheck shell=bash disable=SC2154 # variables are shared with lib.sh
# gmon attach beside perf record -p.  DB_BENCH names leveldb's db_bench, if there is one.

perf_record=(perf record -q -N -B -e cpu-clock --call-graph dwarf -o perf.data)

# taken_by COMMAND... gives it the pid of a spinning thread, and prints what that thread lost.
taken_by() {
	sh -c 'sleep 0.7; exec ./gaps.plain 1000' &
	"$@" $! >/dev/null 2>&1
	wait
}

# side_by_side NAME PID samples it with both at once.  Each share is of the time in user code, and
# a function's includes its PLT stubs.
side_by_side() {
	local stopped
	"${perf_record[@]}" -F 249 -p "$2" -- sleep 10 &
	"$prefix/bin/gmon" attach -q --duration 10 "$2"
	wait $!
	perf script -i perf.data -G --no-demangle -F ip,sym | awk '$1 !~ /^ffff/ { sub(/@.*/, "", $2); print $2 }' >leaves
	"$prefix/bin/gmon" report --json 2>errors |
		jq -r '.functions[] | "\(.symbol) \((.self_seconds - (.self_kernel_seconds // 0)) * 250)"' | sort -k 2 -gr >ours
	row "$1: the top 10 functions' shares" "$(awk '
		NR == FNR { theirs[$1]++; m++; next }
		{ n += $2 } $1 in ours || ($1 in theirs && ++rows <= 10) { ours[$1] += $2 }
		END {
			for (name in ours) {
				p = (ours[name] + theirs[name]) / (n + m); gap = ours[name] / n - theirs[name] / m
				agree += gap * gap <= 1.96 ^ 2 * p * (1 - p) * (1 / n + 1 / m); count++
				worst = gap * gap > worst * worst ? gap : worst
			}
			printf "%d of %d within the 95%% interval; worst %.1f points", agree, count, 100 * worst
		}' leaves ours)"
	row "  size, with names, over perf.data's" "1/$(($(stat -c %s perf.data) / $(du -sb gmon.data | cut -f 1)))"
	"$prefix/bin/gmon" attach -q "$2" &
	sleep 10
	kill -TERM $!
	stopped=$(date +%s%N)
	wait $!
	"$prefix/bin/gmon" report >/dev/null 2>&1
	row "  ms from stopping to the report" "$((($(date +%s%N) - stopped) / 1000000))"
}

bench_attach() {
	local round server client
	printf '\ngmon attach\n'
	has perf || { skip attach linux-perf && return; }
	build gaps
	for ((round = 0; round < rounds; round++)); do
		echo "$(taken_by true) $(taken_by "$prefix/bin/gmon" attach) $(taken_by "${perf_record[@]}" -F 250 -p)" \
			"$(taken_by "${perf_record[@]}" -p)"
	done >rounds
	row "% taken from a spinning thread" "$(median %.1f 'cpu(2) - cpu(1)')"
	row "  by perf record, at the same 250 Hz" "$(median %.1f 'cpu(3) - cpu(1)')"
	row "  by perf record, at its own 4000 Hz" "$(median %.1f 'cpu(4) - cpu(1)')"
	if has redis-server; then
		redis-server --port 0 --unixsocket redis.socket --save '' >/dev/null &
		server=$!
		until [[ -S redis.socket ]]; do sleep 0.1; done
		redis-benchmark -s redis.socket -l -P 32 -r 100000 -t set,get,zadd -q >/dev/null 2>&1 &
		client=$!
		side_by_side redis $server
		kill $client $server
	else
		skip redis redis-server
	fi
	[[ ${DB_BENCH:-} ]] || { skip db_bench DB_BENCH && return; }
	"$DB_BENCH" --db=db --benchmarks=fillseq,readrandom --num=100000 --reads=1000000000 --threads=2 >/dev/null 2>&1 &
	server=$!
	sleep 2
	side_by_side db_bench $server
	kill $server
}
