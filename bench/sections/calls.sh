# shellcheck shell=bash disable=SC2154 # variables are shared with lib.sh
# What counting a call costs.

# The calls that the last run recorded.
recorded_arcs() {
	[[ -e gmon.out ]] || { echo 0 && return; }
	"$prefix/bin/gmon" dump gmon.out | awk -F 'count=' '/^arc/ { sum += $2 } END { printf "%.0f\n", sum }'
}

lost() {
	local truth=$1 words
	read -ra words <<<"$2"
	rm -f gmon.out
	./measure "${words[@]}" >/dev/null 2>&1
	# Only a static link counts main().
	[[ ${words[0]} == *.static ]] || truth=$((truth - 1))
	echo $((truth - $(recorded_arcs)))
}

compare_uftrace() {
	local name=$1 arguments=$2 truth=$3 seen
	has uftrace || { skip uftrace uftrace && return; }
	measure 3 "./$name.plain $arguments" "uftrace record --no-libcall --no-event ./$name.glibc $arguments"
	seen=$(uftrace report -f call | awk '$1 ~ /^[0-9]+$/ { sum += $1 } END { printf "%.0f\n", sum }')
	printf '  %-10s %-26s %-24s %s\n' uftrace "$(median %.1fx 'cpu(2) / cpu(1)')" "" $((truth - seen))
	rm -rf uftrace.data*
}

compare_calls() {
	local name=$1 arguments="$2 $3" truth index=2 contender command commands=()
	local contenders=(glibc floor linked static preloaded)
	build "$name"
	truth=$("./$name.truth" "$2" "$3")
	for contender in "${contenders[@]}"; do
		command="./$name.$contender $arguments"
		commands+=("${command/.\/$name.preloaded/$preload ./$name.glibc}")
	done
	measure "$rounds" "./$name.plain $arguments" "${commands[@]}"
	printf '\n%s, %d thread(s), %d calls\n  %-10s %-26s %-24s %s\n' "$name" "$2" "$truth" "" \
		"CPU time over unprofiled" "share of glibc's cost" "calls lost"
	for contender in "${contenders[@]}"; do
		printf '  %-10s %-26s %-24s %s\n' "$contender" "$(median %.2fx "cpu($index) / cpu(1)")" \
			"$([[ $name == arcs ]] || median %.2f "(cpu($index) - cpu(1)) / (cpu(2) - cpu(1))")" \
			"$([[ $contender == floor ]] || lost "$truth" "${commands[index - 2]}")"
		index=$((index + 1))
	done
	[[ $2 != 1 ]] || compare_uftrace "$name" "$arguments" "$truth"
}

bench_calls() {
	local work name amount threads
	for work in fib:128 duktape:64 json:128; do
		name=${work%:*} amount=${work#*:}
		available "$name" || continue
		for threads in 1 2 64; do
			compare_calls "$name" "$threads" $((amount / threads))
		done
	done
	# glibc gives up on so many arcs, so there is no cost of its own to compare with.
	compare_calls arcs 1 100
	echo
	measure "$rounds" "./fib.plain 1 128" "./fib.linked 1 128" "./fib.plain 2 128" "./fib.linked 2 128"
	row "slow-down with 2 threads over that with 1" "$(median %.2f 'cpu(4) / cpu(3) / (cpu(2) / cpu(1))')"
}

bench_shares() {
	local work name arguments index contender commands contenders
	gcc -O2 -DEXPORTED -shared -fPIC "$source/bench/hook.c" -o floor.so
	printf "\nTime added with one thread, as a share of what glibc adds, side by side\n"
	for work in fib:128 duktape:64 json:128; do
		name=${work%:*} arguments="1 ${work#*:}" index=3
		available "$name" || continue
		build "$name"
		contenders=(floor linked static "floor, preloaded" preloaded)
		commands=("./$name."{plain,glibc,floor,linked,static} "LD_PRELOAD=./floor.so ./$name.glibc" "$preload ./$name.glibc")
		if [[ $(uname -m) == x86_64 ]]; then
			build_fentry "$name"
			contenders+=("linked, -mfentry") commands+=("./$name.fentry")
		fi
		measure_together $((rounds / 2 + 1)) 5 "${commands[@]/%/ $arguments}"
		for contender in "${contenders[@]}"; do
			row "$name, $contender" "$(median %.2f "(cpu($index) - cpu(1)) / (cpu(2) - cpu(1))")"
			index=$((index + 1))
		done
	done
}

count_instructions() {
	env "${@:3}" valgrind --tool=callgrind --callgrind-out-file=/dev/null "$1" 1 "$2" 2>&1 |
		awk '/Collected/ { print $NF }'
}

bench_instructions() {
	local name plain calls contender total
	printf '\nInstructions added to each call, from callgrind\n'
	has valgrind || { skip instructions valgrind && return; }
	for name in fib duktape json; do
		available "$name" || continue
		build "$name"
		plain=$(count_instructions "./$name.plain" 8)
		calls=$("./$name.truth" 1 8)
		printf '  %-10s' "$name"
		for contender in floor glibc linked preloaded; do
			if [[ $contender == preloaded ]]; then
				total=$(count_instructions "./$name.glibc" 8 "$preload")
			else
				# glibc's SIGPROF can outlive its handler under valgrind.
				total=$(trap '' PROF && count_instructions "./$name.$contender" 8)
			fi
			awk "BEGIN { printf \" $contender %.1f \", ($total - $plain) / $calls }"
		done
		echo
	done
}
