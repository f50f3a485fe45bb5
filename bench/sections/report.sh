# shellcheck shell=bash disable=SC2154 # variables are shared with lib.sh
# What reading a large profile costs.

# synthesize NAME FUNCTIONS ARCS STACKS
synthesize() {
	mkdir -p "$1"
	awk -v n="$2" 'BEGIN { print ".text\n.globl _start\n_start: ret\n.balign 256"
		for (i = 0; i < n; i++) printf ".globl f%d\n.type f%d,@function\nf%d: .fill 256,1,0x90\n.size f%d,256\n", i, i, i, i }' |
		gcc -x assembler -nostdlib -static - -o "$1/program"
	(cd "$1" && ../synthesize "$PWD/program" "$(nm program | awk '$3 == "f0" { print $1 }')" "$2" "$3" "$4")
}

bench_report() {
	local gmon=$prefix/bin/gmon
	printf '\ngmon report\n'
	gcc -O2 "-I$source" "$source/bench/synthesize.c" "$source"/format/{sink,crc32,detail_write,gmon_out_write}.c -o synthesize
	synthesize small 2000 100000 10000
	synthesize large 20000 1000000 100000
	measure 3 "$gmon report small/large.gmon" "$gmon report large/large.gmon" "gprof -b -p large/program large/large.out"
	row "seconds for a million arcs and 100,000 stacks" "$(median %.2f 'cpu(2)')"
	row "over gprof's flat profile of those arcs" "$(median %.2fx 'cpu(2) / cpu(3)')"
	row "over a tenth of the input" "$(median %.1fx 'cpu(2) / cpu(1)')"
}
