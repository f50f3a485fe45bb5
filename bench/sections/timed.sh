# shellcheck shell=bash disable=SC2154 # variables are shared with lib.sh
# What gmon run --latency costs.

timed_run="GMON_CACHE=plans $prefix/bin/gmon run -q --no-names"

# ns_added CALLS COMMAND is what the command adds to each call, less what it adds to a run of none.
ns_added() {
	measure "$rounds" "./timed $1" "$2 ./timed $1" "./timed 0" "$2 ./timed 0"
	median %.1f "(cpu(2) - cpu(1) - cpu(4) + cpu(3)) * 1e9 / $1"
}

bench_timed() {
	local uftrace="uftrace record -P often --no-libcall --no-event"
	[[ $(uname -m) == x86_64 ]] || { echo "  timed: skipped, as it needs x86-64" && return; }
	printf '\nTiming calls: ns of CPU time added to each\n'
	gcc -O2 "$source/bench/work/timed.c" -o timed
	row "gmon run --latency, the timed function" "$(ns_added 3000000 "$timed_run --latency often --")"
	row "gmon run --latency, any other function" "$(ns_added 30000000 "$timed_run --latency once --")"
	has uftrace || { skip uftrace uftrace && return; }
	$uftrace ./timed 1000
	[[ $(uftrace report -f call) == *1000*often* ]] || { echo "uftrace did not see the calls" >&2 && exit 1; }
	row "uftrace record -P NAME -t 1ms" "$(ns_added 1000000 "$uftrace -t 1ms")"
	rm -rf uftrace.data*
}

redis_cpu() { redis-cli -s "$1" info cpu | awk -F: '/^used_cpu_(sys|user):/ { sum += $2 } END { printf "%f", sum }'; }

# start_redis SOCKET WORD... starts a server behind those words, on a socket in this folder alone.
start_redis() {
	taskset -c "${cpus[0]}" env "${@:2}" redis-server --port 0 --unixsocket "$1" --save '' >/dev/null 2>errors &
	until redis-cli -s "$1" ping &>/dev/null; do
		kill -0 $! || { cat errors >&2 && exit 1; }
		sleep 0.05
	done
}

# redis_burst SOCKET PIPELINE prints the server's CPU time for a short load, and the time for each request.
redis_burst() {
	local before rate
	before=$(redis_cpu "$1")
	rate=$(taskset -c "${cpus[-1]}" redis-benchmark -s "$1" -n $((12000 + 8000 * $2)) -P "$2" -t get --csv | awk -F'"' 'END { print $4 }')
	awk -v "rate=$rate" "BEGIN { printf \"%g %g 0 \", $(redis_cpu "$1") - $before, 1 / rate }"
}

# The machine's speed drifts, so two servers take turns at short bursts.  Each pair of processes has
# a bias of its own, so there are several.  A server shares its one CPU with the sampler.
bench_timed_redis() {
	local pipeline pair round run cpus
	has redis-server || { skip redis redis-server && return; }
	read -ra run <<<"$timed_run"
	IFS=,- read -ra cpus < <(awk '/^Cpus_allowed_list/ { print $2 }' /proc/self/status)
	printf '\nredis-server with processCommand timed: its GETs, over those of a plain server\n'
	for ((pair = 0; pair < 3; pair++)); do
		start_redis plain.socket
		start_redis timed.socket "${run[@]}" --latency processCommand --
		for pipeline in 1 16; do
			for ((round = 0; round < rounds; round++)); do
				redis_burst plain.socket $pipeline
				redis_burst timed.socket $pipeline
				echo
			done >>rounds.$pipeline
		done
		redis-cli -s plain.socket shutdown nosave
		redis-cli -s timed.socket shutdown nosave
		wait
	done
	for pipeline in 1 16; do
		mv rounds.$pipeline rounds
		row "$pipeline at a time from each client, in a second" "$(median %.3f 'elapsed(1) / elapsed(2)')"
		row "$pipeline at a time, in a second of the server's CPU time" "$(median %.3f 'cpu(1) / cpu(2)')"
	done
}
