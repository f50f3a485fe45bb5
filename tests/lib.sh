# shellcheck shell=bash
# What every scenario can use.  Each runs in an empty folder, and ends at its first failure.
set -eEuo pipefail
trap 'echo "line $LINENO failed: ${BASH_COMMAND%%$'"'\\n'"'*}" >&2' ERR

: "${tests:?}" "${prefix:?}" "${scratch:?}" "${CROSS:=}" "${EMULATOR:=}"
library=$(find "$prefix"/lib* -name libgmon.so.0 | head -n 1)
libdir=$(dirname "$library")
if [[ -z $EMULATOR ]]; then
	PATH=$prefix/bin:$PATH
elif [[ -e $prefix/bin/gmon ]]; then
	mkdir -p "$scratch/bin"
	printf '#!/bin/bash\nexec %s %q "$@"\n' "$EMULATOR" "$prefix/bin/gmon" >"$scratch/bin/gmon"
	chmod +x "$scratch/bin/gmon"
	PATH=$scratch/bin:$PATH
fi
ulimit -S -c 0

# The program that was built last, and how it was linked.
app='' mode=''

fail() { echo "${app:+[$mode] }$*" >&2 && exit 1; }
skip() { echo "$*" && exit 77; }

needs() {
	local thing
	for thing; do
		command -v "$thing" >/dev/null || [[ -e $thing ]] || skip "needs $thing"
	done
}

# needs_native WHAT names something that emulation cannot check.
needs_native() { [[ -z $EMULATOR ]] || skip "emulation cannot check $1"; }

# Under emulation, gmon can read files but not start programs.
needs_reader() {
	needs "$prefix/bin/gmon" jq
}

needs_tool() {
	needs_native "gmon run"
	needs_reader
}

needs_perf() {
	needs_native "perf events"
	"$(helper refuse)" || skip "needs perf events"
}

# compile OUTPUT COMPILER ARGUMENT... keeps what it makes for later scenarios.
compile() {
	local output=$1 driver=("$CROSS$2") kept
	[[ $2 == clang ]] && driver=(clang ${CROSS:+"--target=${CROSS%-}"})
	shift 2
	kept=$scratch/built-$(cksum <<<"${driver[*]} $*" | tr ' ' -)
	[[ -e $kept ]] || "${driver[@]}" -O2 -g -pthread -D_GNU_SOURCE "-I$prefix/include" "$@" -o "$kept"
	cp "$kept" "$output"
}

helper() {
	compile "$scratch/$1" gcc "$tests/programs/$1.c"
	echo "$scratch/$1"
}

# build SOURCE [MODE [FLAG...]] makes ./app.  SOURCE is a name in programs/, or a path.
build() {
	local source=$1 compiler=gcc flags=(-pg) link=("-L$libdir" "-Wl,-rpath,$libdir" -lgmon)
	mode=${2:-pie} app=app
	shift $(($# > 1 ? 2 : 1))
	[[ $source == */* ]] || source=$tests/programs/$source
	[[ -e $source ]] || source=$source.c
	[[ $source == *.cc ]] && compiler=g++
	[[ $source == *.f90 ]] && compiler=gfortran
	case $mode in
	pie) ;;
	no-pie) flags+=(-fno-pie -no-pie) ;;
	static | static-pie) flags+=("-$mode") link=("-L$libdir" -lgmon) ;;
	archive) link=("$libdir/libgmon.a") ;;
	fentry) flags+=(-mfentry) ;;
	lto) flags+=(-flto) ;;
	gold | lld) flags+=("-fuse-ld=$mode") ;;
	clang) compiler=clang ;;
	preloaded | glibc) link=() ;;
	plain) flags=() link=() ;;
	library-only) flags=() ;;
	*) fail "no such mode" ;;
	esac
	needs "$([[ $compiler == clang ]] || echo -n "$CROSS")$compiler"
	compile app "$compiler" "${flags[@]}" "$source" "$@" "${link[@]}"
}

# run [NAME=VALUE...] [ARGUMENT...] runs ./app, into ./out and ./err, and sets $status.
# $wrapper goes before it.
wrapper=()
run() {
	local settings=() emulator
	while [[ ${1:-} == [A-Z]*=* ]]; do settings+=("$1") && shift; done
	read -ra emulator <<<"$EMULATOR"
	if [[ $mode == preloaded ]]; then
		[[ -n $EMULATOR ]] && emulator+=(-E "LD_PRELOAD=$library") || settings+=("LD_PRELOAD=$library")
	fi
	rm -f gmon.out
	status=0
	{ "${wrapper[@]}" env --default-signal "${settings[@]}" "${emulator[@]}" ./app "$@" >out 2>err || status=$?; } 2>/dev/null
	[[ $status != 77 ]] || skip "this machine does not allow it"
}

expect_equal() { [[ $2 == "$3" ]] || fail "$1: got '$2', expected '$3'"; }
expect_status() { [[ $status == "$1" ]] || fail "status $status, expected $1: $(cat err)"; }
expect_text() { grep -Eq -- "$2" "$1" || fail "no match for '$2' in $1: $(head -c 600 "$1")"; }

expect_between() {
	awk "BEGIN { exit !(${2:-0} >= $3 && ${2:-0} <= $4) }" || fail "$1: got $2, expected $3 to $4"
}

# The same as run, for a program that should succeed and say nothing.
run_quietly() {
	run "$@"
	expect_status 0
	expect_equal "standard error" "$(cat err)" ""
}

# The files here, but for those that every scenario has.
expect_files() {
	expect_equal files "$(find . -type f ! -name app ! -name out ! -name err -printf '%P\n' | sort | xargs)" \
		"$(printf '%s\n' "$@" | sort | xargs)"
}

# flat COLUMN FUNCTION [FILE...] sums seconds or calls from stock gprof.  FUNCTION is a pattern.
flat() {
	local column=$1 function=$2
	shift 2
	"${CROSS}gprof" -b -p "$app" "${@:-gmon.out}" | awk -v column="$column" -v wanted="^($function)\$" '
		$1 ~ /^[0-9.]+$/ {
			counted = $4 ~ /^[0-9]+$/ && NF >= 7
			name = $(counted ? 7 : 4)
			for (i = (counted ? 8 : 5); i <= NF; i++) name = name " " $i
			if (name ~ wanted) sum += column == "seconds" ? $3 : counted ? $4 : 0
		}
		END { printf column == "seconds" ? "%.3f\n" : "%.0f\n", sum }'
}

# expect_calls FUNCTION COUNT [FILE...]
expect_calls() { expect_equal "calls of $1" "$(flat calls "$1" "${@:3}")" "$2"; }

# Seconds are near when they are within five standard deviations of as many independent samples.
expect_near() {
	local slack="(5 * sqrt($3 / 250) + 0.02)"
	expect_between "$1" "$2" "$3 - $slack" "$3 + $slack"
}

# expect_seconds FUNCTION SECONDS [FILE...]
expect_seconds() { expect_near "seconds in $1" "$(flat seconds "$1" "${@:3}")" "$2"; }

# reported FIELD FUNCTION [OPTION...] sums a field of gmon report's JSON.
reported() {
	gmon report --json "${@:3}" 2>/dev/null | jq --arg name "$2" "[.functions[] | select(.name == \$name).$1] | add // 0"
}

# The modes that each behaviour of the runtime is checked in.
# shellcheck disable=SC2034
usual_modes=(pie static preloaded)
