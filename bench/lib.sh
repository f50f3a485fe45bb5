# shellcheck shell=bash
# Building the workloads, and measuring commands in turn.  Needs $source and $prefix.

: "${source:?}" "${prefix:?}"
link=(-L"$prefix/lib" "-Wl,-rpath,$prefix/lib" -lgmon)
preload=LD_PRELOAD=$prefix/lib/libgmon.so.0
duktape=/usr/share/duktape
rounds=${ROUNDS:-15}
export link preload

has() { command -v "$1" >/dev/null; }
skip() { echo "  $1: skipped, as $2 is not installed"; }

# choose_tools NAME [FLAG...] sets the caller's compiler, sources and flags.
choose_tools() {
	compiler=gcc sources=("$source/bench/work/$1".c*)
	[[ ${sources[0]} != *.cc ]] || compiler=g++
	[[ $1 != duktape ]] || sources+=("$duktape/duktape.c")
	flags=(-O2 -pthread -D_GNU_SOURCE "-I$duktape" "-I$prefix/include" "${@:2}")
}

# build NAME [FLAG...] makes NAME.plain, .floor, .truth, .glibc, .linked and .static.
build() {
	local name=$1 compiler sources flags unit units=()
	[[ -e $name.static ]] && return
	choose_tools "$@"
	"$compiler" "${flags[@]}" "${sources[@]}" -o "$name.plain" -lm &
	for unit in "${sources[@]}"; do
		units+=("$name.${#units[@]}.o")
		"$compiler" "${flags[@]}" -pg -c "$unit" -o "${units[-1]}"
	done
	wait
	gcc -O2 -c "$source/bench/hook.c" -o floor.o
	gcc -O2 -DCOUNTING -c "$source/bench/hook.c" -o truth.o
	"$compiler" "${units[@]}" floor.o -o "$name.floor" -lm
	"$compiler" "${units[@]}" truth.o -o "$name.truth" -lm
	"$compiler" -pg "${units[@]}" -o "$name.glibc" -lm
	"$compiler" -pg "${units[@]}" -o "$name.linked" -lm "${link[@]}"
	"$compiler" -pg -static "${units[@]}" -o "$name.static" -lm -L"$prefix/lib" -lgmon
}

build_fentry() {
	local compiler sources flags
	choose_tools "$1" -pg -mfentry
	"$compiler" "${flags[@]}" "${sources[@]}" -o "$1.fentry" -lm "${link[@]}"
}

# build_variant NAME WORK [FLAG...] makes NAME.plain and NAME.linked.
build_variant() {
	local common=(-O2 -D_GNU_SOURCE "${@:3}" "-I$prefix/include" "$source/bench/work/$2.c")
	gcc "${common[@]}" -o "$1.plain"
	gcc "${common[@]}" -pg -o "$1.linked" "${link[@]}"
}

# measure ROUNDS COMMAND... runs the commands in turn, ROUNDS times.  It leaves a line for each
# round in ./rounds, with three fields for each command: CPU seconds, elapsed seconds and KiB.
measure() {
	local rounds=$1 command words
	shift
	while ((rounds-- > 0)); do
		for command; do
			read -ra words <<<"$command"
			./measure "${words[@]}" 2>errors || { cat errors >&2 && exit 1; }
		done | tr '\n' ' '
		echo
	done >rounds
}

# measure_together ROUNDS SECONDS COMMAND... is the same, but in each round all the commands run over
# and over on one CPU.  Whatever slows the machine then slows them all, and a difference of 1% shows.
measure_together() {
	local rounds=$1 seconds=$2 cpu index words loops
	shift 2
	cpu=$(awk '{ print $39 }' /proc/self/stat)
	while ((rounds-- > 0)); do
		rm -f stop
		loops=()
		for ((index = 1; index <= $#; index++)); do
			read -ra words <<<"${!index}"
			until [[ -e stop ]]; do
				taskset -c "$cpu" ./measure "${words[@]}" 2>"errors.$index" || { cat "errors.$index" >&2; exit 1; }
			done >"runs.$index" &
			loops+=($!)
		done
		sleep "$seconds"
		touch stop
		for index in "${loops[@]}"; do wait "$index"; done
		# A last run had the CPU partly to itself.
		for ((index = 1; index <= $#; index++)); do
			sed '1!{$d}' "runs.$index" | awk '{ sum += $1 } END { printf "%f 0 0 ", sum / NR }'
		done
		echo
	done >rounds
}

# median FORMAT EXPRESSION prints the median over ./rounds, then the quartiles.  In the expression,
# cpu(N), elapsed(N) and kib(N) are the figures of the Nth command.
median() {
	awk "function cpu(n) { return \$(3 * n - 2) } function elapsed(n) { return \$(3 * n - 1) }
		function kib(n) { return \$(3 * n) } { print $2 }" rounds | sort -g |
		awk -v f="$1" '{ v[NR] = $1 } END {
			printf f " (" f " to " f ")", v[int((NR + 1) / 2)], v[int((NR + 3) / 4)], v[NR + 1 - int((NR + 3) / 4)] }'
}

row() { printf '  %-58s %s\n' "$1" "$2"; }

available() {
	case $1 in
	duktape) [[ -e $duktape/duktape.c ]] || { skip duktape duktape-dev && false; } ;;
	json) [[ -e /usr/include/nlohmann/json.hpp ]] || { skip json nlohmann-json3-dev && false; } ;;
	esac
}
