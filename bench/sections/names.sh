# shellcheck shell=bash disable=SC2154 # variables are shared with lib.sh
# What saving names at the end of gmon run costs.

# copies NAME COUNT [FLAG...] links COUNT copies of json.o, each a unit of its own, and runs them all.
copies() {
	local number objects=()
	for ((number = 0; number < $2; number++)); do
		objects+=("copy.$number.o")
		objcopy --redefine-sym "main=copy_$number" -G "copy_$number" whole.o "copy.$number.o"
		echo "int copy_$number(int, char **); failed |= copy_$number(count, arguments);"
	done >calls.h
	printf 'int main(int count, char **arguments) { int failed = 0;\n#include "calls.h"\nreturn failed; }\n' |
		gcc -c -x c - -o main.o
	g++ -pg -pthread main.o "${objects[@]}" -o "$1" "${@:3}"
	rm "${objects[@]}"
}

bench_names() {
	local gmon=$prefix/bin/gmon name
	printf '\nSaving names, when every unit of a C++ program was run\n'
	available json || return 0
	g++ -O2 -g -pg -fno-gnu-unique -c "$source/bench/work/json.cc" -o json.o
	ld -r --force-group-allocation json.o -o whole.o
	copies five 5
	copies hundred 90
	for name in five hundred; do
		measure 5 "$gmon run -q --no-names -- ./$name 1 2" "$gmon run -q -- ./$name 1 2"
		row "seconds for a program of $(($(stat -c %s $name) / 1000000)) MB" "$(median %.2f 'cpu(2) - cpu(1)')"
		row "  MB of names" "$(du -b gmon.data/*.names | awk '{ printf "%.1f", $1 / 1e6 }')"
		row "  peak MB of memory" "$(median %.0f 'kib(2) * 1024 / 1e6')"
	done
	rm five hundred
}
