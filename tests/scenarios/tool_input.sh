# shellcheck shell=bash disable=SC2154,SC2034 # variables are shared with lib.sh
# Files that are damaged, foreign or in odd places.

# shellcheck source=tests/scenarios/tool_lib.sh
. "$tests/scenarios/tool_lib.sh"

test_bad_input() {
	profile endings glibc return
	local detail=(gmon.data/*)
	head -c -3 gmon.out >cut.out
	head -c -3 "${detail[0]}" >cut.gmon
	# The first item's count of numbers, which unlike its times can never have this value already.
	{ head -c 20 "${detail[0]}" && printf '\xff' && tail -c +22 "${detail[0]}"; } >corrupt.gmon
	{ head -c 8 "${detail[0]}" && printf '\x63' && tail -c +10 "${detail[0]}"; } >newer.gmon
	echo "some other file" >foreign
	: >empty
	for command in dump report; do
		refused 'cut.out: .*truncated' $command cut.out
		refused 'cut.gmon: .*truncated' $command cut.gmon
		refused 'corrupt.gmon: .*checksum' $command corrupt.gmon
		refused 'newer.gmon: .*newer' $command newer.gmon
		refused 'foreign: not a profile' $command foreign
		refused 'empty: .*empty' $command empty
		refused 'missing: No such file' $command missing
	done
	echo earlier >sum
	refused 'cut.out' merge -o sum gmon.out cut.out
	expect_equal "the earlier sum" "$(cat sum)" earlier
}

test_another_word_size_and_byte_order() {
	needs_tool
	"$tests/unhex" <"$tests/data/gmon-out.hex" >other.out
	head -c 55 other.out >cut.out
	refused 'cut.out: .*truncated' dump cut.out
	gmon merge -o sum other.out other.out
	gmon dump sum >out
	expect_text out 'address_size=4 big_endian=1'
	expect_text out '^bin address=0x1004 samples=7$'
	expect_text out '^arc caller=0x1002 callee=0x1006 count=18$'

	# Doubled until an arc's count would have wrapped too.
	for _ in {1..28}; do gmon merge -o sum sum sum; done
	expect_equal "samples and calls" "$(gmon dump --json sum |
		jq -c '[([.records[].samples] | add), ([.records[].count] | add)]')" "[$((14 << 28)),$((18 << 28))]"
}

test_programs_in_the_wrong_place() {
	profile endings glibc return
	mkdir folder
	cp app folder/app.gmon
	for command in dump report 'export -f html' 'export -f pprof'; do
		# shellcheck disable=SC2086 # several words
		refused 'app.gmon: not a profile: it is a program' $command folder
	done
	refused 'it is a program' dump <(cat app)
	cp app other
	refused 'both programs' report app gmon.out other gmon.out
}

test_named_pipe() {
	profile endings glibc return
	mkfifo pipe
	cat gmon.out >pipe &
	expect_equal calls "$(reported calls leaf app pipe)" 1000

	# Whether a second opening loses the writer is a matter of timing, so they are counted.
	needs strace
	strace -o trace true || skip "needs ptrace"
	cat gmon.out >pipe &
	strace -o trace -e trace=openat gmon dump pipe >out
	expect_equal "times opened" "$(grep '"pipe"' trace | grep -cv O_DIRECTORY)" 1
}

# Either would make a file of many gigabytes.
test_impossible_numbers() {
	needs_reader
	sed 's/ 00000064 / 10000064 /' "$tests/data/gmon-out.hex" | "$tests/unhex" >fast.out
	refused 'fast.out: .*rate is impossible' merge -o sum fast.out
	printf '%s\n' '1 7 1 0 0 0 250' '2|/app' "6 1 1 16 1 32 $((1 << 62))" | detail_file >calls.gmon
	refused 'calls.gmon: a count of calls is impossible' threads calls.gmon
}

test_output_files() {
	needs_reader
	"$tests/unhex" <"$tests/data/gmon-out.hex" >gmon.out
	umask 022
	# As an interrupted command with the same pid might have left it.
	sh -c 'touch .gmon-$$.tmp && exec gmon merge -o sum gmon.out'
	expect_equal "a new file's mode" "$(stat -c %a sum)" 644
	chmod 600 sum
	gmon merge -o sum gmon.out
	expect_equal "a private file's mode" "$(stat -c %a sum)" 600

	head -c 20 gmon.out >header.out
	expect_equal "the rate with no histogram" "$(gmon merge --json -o sum header.out | jq .rate)" 100
}
